import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { manualClock } from "../support/clock.ts";
import { runOnce, serviceWith } from "../support/one-task.ts";
import { scratchFolder } from "../support/scratch.ts";
import { familyOfProcesses, isRunning, linesIn, shell } from "./support.ts";

const scratchFile = () => join(scratchFolder(), "file");

describe.runIf(process.platform === "linux")("all of a script's processes", () => {
  it("end on a timeout before the retry starts, even if they ignore SIGTERM", async () => {
    const pids = scratchFile();
    const survivors = `for pid in $(cat ${pids}); do grep -s ') [^ZX] ' /proc/$pid/stat || true; done`;
    const commands = [`if [ -e ${pids} ]; then ${survivors}; exit; fi`, ...familyOfProcesses(pids)];
    const retry = { type: "constant", interval: "PT0S", maxAttempts: 2 };
    const clock = manualClock();
    const { begin, finished } = await serviceWith(shell(commands, { timeout: "PT2S", retry }), { clock });
    const id = await begin();
    expect((await linesIn(pids, 4)).filter(isRunning)).toHaveLength(4);

    clock.advance("PT2S");
    expect(await finished(id)).toMatchObject({ state: "SUCCESS", messages: [expect.stringContaining("timeout")] });
  });

  it("get to tidy up when the execution is killed", async () => {
    const pids = scratchFile();
    const { service, begin, finished } = await serviceWith(
      shell(["trap 'echo tidied; exit' TERM", `sleep 300 & echo $! > ${pids}`, "wait"]),
    );
    const id = await begin();
    const [child] = await linesIn(pids, 1);
    await service.kill(id);
    expect(await finished(id)).toMatchObject({ state: "KILLED", messages: expect.arrayContaining(["tidied"]) });
    expect(isRunning(child)).toBe(false);
  });

  it.each([
    ["hold its output open", "sleep 300 &"],
    ["have let go of its output", "sleep 300 >/dev/null 2>&1 &"],
    ["have left its process group too", "timeout 300 sleep 300 >/dev/null 2>&1 &"],
    ["have left its session too", "setsid sleep 300 >/dev/null 2>&1 &"],
  ])("end with the script, also those that %s", async (_, background) => {
    const { state, messages } = await runOnce(shell([background, "sleep 0.1", "echo $!"]));
    expect([state, isRunning(messages[0])]).toEqual(["SUCCESS", false]);
  });

  it("end if the process that started them is killed, and later scripts still run", async () => {
    const pids = scratchFile();
    const commands = [`[ ! -e ${pids} ] || exit 0`, "sleep 300 &", `printf '%s\\n' $PPID $! > ${pids}`, "wait"];
    const { begin, finished, run } = await serviceWith(shell(commands));
    const id = await begin();
    const [spawner, child] = await linesIn(pids, 2);
    process.kill(Number(spawner), "SIGKILL");
    expect((await finished(id)).error).toMatch(/watches over scripts is gone/);
    await expect.poll(() => isRunning(child)).toBe(false);
    expect((await run()).state).toBe("SUCCESS");
  });

  it("end when the service stops", async () => {
    const pids = scratchFile();
    const { service, begin } = await serviceWith(shell([`sleep 300 & echo $! > ${pids}`, "wait"]));
    await begin();
    const [child] = await linesIn(pids, 1);
    await service.stop();
    await expect.poll(() => isRunning(child)).toBe(false);
  });
});

it("runs no more scripts at once than --max-scripts", async () => {
  const [log, go] = [scratchFile(), scratchFile()];
  const commands = [`echo in >> ${log}`, `until [ -e ${go} ]; do sleep 0.02; done`, `echo out >> ${log}`];
  const { service, begin, finished } = await serviceWith(shell(commands), { settings: { maxScripts: 1 } });
  const [first, killed, last] = [await begin(), await begin(), await begin()];
  await linesIn(log, 1);
  await service.kill(killed);
  expect((await finished(killed)).state).toBe("KILLED");

  writeFileSync(go, "");
  await Promise.all([finished(first), finished(last)]);
  expect(await linesIn(log, 4)).toEqual(["in", "out", "in", "out"]);
});
