import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { manualClock } from "../support/clock.ts";
import { runOnce, serviceWith, storedFile } from "../support/one-task.ts";
import { probe } from "../support/probe.ts";
import type { TestService } from "../support/service.ts";
import { shell } from "./support.ts";

const workingDirectory = (tasks: object[], keys: object = {}) => ({
  type: "core.flow.WorkingDirectory",
  tasks,
  ...keys,
});
const sharedRoot = (service: TestService) => join(service.settings.data, "scripts/shared");
const savedChanges = ({ settings }: TestService) =>
  readdirSync(settings.data, { recursive: true }).filter((path) => path.includes(".tar"));

async function interrupted(whileDown: (service: TestService) => void, beforeHold: object[] = [], alsoFirst = "true") {
  const { plugin, calls } = probe();
  const children = [
    shell(["echo first >> story", alsoFirst], { id: "first" }),
    {
      id: "nested",
      type: "core.flow.Sequential",
      tasks: [...beforeHold, { id: "hold", type: "test.Probe", hold: true }],
    },
    shell("echo last >> story", { id: "last" }),
  ];
  const keys = { inputFiles: { story: "given\n" }, outputFiles: ["story"] };
  const { service, begin, finished } = await serviceWith(workingDirectory(children, keys), { plugins: [plugin] });
  const id = await begin();
  await expect.poll(() => calls.length).toBe(1);
  await service.stop();
  whileDown(service);
  await service.start();
  await expect.poll(() => calls.length).toBe(2);
  calls[1].release();

  const execution = await finished(id);
  expect(readdirSync(sharedRoot(service))).toEqual([]);
  expect(savedChanges(service)).toEqual([]);
  return { ...execution, story: String(await storedFile(service, execution.out.outputFiles.story)) };
}

const loseFolder = (service: TestService) => rmSync(sharedRoot(service), { recursive: true });

describe("WorkingDirectory", () => {
  it("goes on in its folder after a restart, and repeats no finished child", async () => {
    const { story, task } = await interrupted(() => {});
    expect([story, task("first").attempts.length]).toEqual(["given\nfirst\nlast\n", 1]);
  });

  it("makes a lost folder again, and repeats no finished child", async () => {
    const { story, task, messages } = await interrupted(loseFolder);
    expect([story, task("first").attempts.length, messages]).toEqual(["given\nfirst\nlast\n", 1, []]);
  });

  it("repeats the group that was under way when the folder was lost, and says so", async () => {
    const { story, task, taskRuns, messages } = await interrupted(loseFolder, [
      shell("echo in >> story", { id: "in" }),
    ]);
    expect([story, task("first").attempts.length]).toEqual(["given\nfirst\nin\nlast\n", 1]);
    expect(taskRuns.filter(({ endedAt }) => endedAt === undefined)).toEqual([]);
    expect(messages).toEqual([expect.stringContaining('"nested" runs again')]);
  });

  it("keeps nothing that a script wrote readable in storage", async () => {
    let stored = "";
    const readCopyAndLoseFolder = (service: TestService) => {
      stored = readFileSync(join(service.settings.data, String(savedChanges(service)[0])), "latin1");
      loseFolder(service);
    };
    const { story } = await interrupted(readCopyAndLoseFolder, [], "echo password=hunter2 > .netrc");
    expect(stored.length).toBeGreaterThan(1024);
    expect(stored).not.toMatch(/hunter2|netrc/);
    expect(story).toBe("given\nfirst\nlast\n");
  });

  it("makes a lost folder again with a file of several megabytes whole", async () => {
    const { story } = await interrupted(loseFolder, [], "seq 500000 >> story");
    const numbers = Array.from({ length: 500_000 }, (_, index) => index + 1).join("\n");
    expect(story === `given\nfirst\n${numbers}\nlast\n`).toBe(true);
  });

  it.each([
    { folder: "kept", whileDown: () => {}, attempts: 1 },
    { folder: "lost", whileDown: loseFolder, attempts: 2 },
  ])("goes on when its changes cannot be copied and the folder is $folder", async ({ whileDown, attempts }) => {
    const nameInLatin1 = `touch "$(printf 'caf\\351')"`;
    const { story, task, messages } = await interrupted(whileDown, [], nameInLatin1);
    expect([story, task("first").attempts.length]).toEqual(["given\nfirst\nlast\n", attempts]);
    expect(messages[0]).toContain('could not be copied to storage. If it is lost, the tasks from "first" on run again');
  });

  it("makes a lost folder with its links, modes and times, and without what was removed", async () => {
    const clock = manualClock();
    const list =
      "find . -mindepth 1 ! -path './.tripline-*' -printf '%p %y %m %l\\n' | sort; cat moved/in/é; date -r old +%s";
    const children = [
      shell(
        ["mkdir -p a/in to-file to-link empty", "echo one > a/in/é", "touch to-file/x to-link/x to-folder", "rm given"],
        { id: "a" },
      ),
      shell(
        [
          "mv a moved; echo two >> moved/in/é; touch -d @1000000 old; chmod 751 old",
          "rm -r to-file to-link to-folder; touch to-file; ln -s moved to-link; mkdir to-folder; touch to-folder/x",
          list,
        ],
        { id: "before" },
      ),
      { id: "nap", type: "core.flow.Sleep", duration: "PT1M" },
      shell(list, { id: "after" }),
    ];
    const flow = workingDirectory(children, { inputFiles: { given: "x", kept: "y" } });
    const { service, begin, finished } = await serviceWith(flow, { clock });
    const id = await begin();
    await expect.poll(async () => (await service.execution(id)).task("nap")?.state).toBe("RUNNING");
    await service.idle();

    loseFolder(service);
    clock.advance("PT1M");

    const { logs } = await finished(id);
    const linesOf = (task: string) => logs.filter(({ taskId }) => taskId === task).map(({ message }) => message);
    expect(linesOf("before")).toEqual(expect.arrayContaining(["./to-link l 777 moved", "two", "1000000"]));
    expect(linesOf("after")).toEqual(linesOf("before"));
  });

  it("leaves neither its folder nor its saved changes when it is killed asleep", async () => {
    const { service, begin, finished } = await serviceWith(
      workingDirectory([shell("touch made", { id: "make" }), { id: "nap", type: "core.flow.Sleep", duration: "PT1H" }]),
    );
    const id = await begin();
    await expect.poll(async () => (await service.execution(id)).task("nap")?.state).toBe("RUNNING");
    await service.idle();
    expect(savedChanges(service)).toHaveLength(1);

    await service.kill(id);

    expect((await finished(id)).state).toBe("KILLED");
    expect([readdirSync(sharedRoot(service)), savedChanges(service)]).toEqual([[], []]);
  });

  it("stops at a child that fails, and removes its folder", async () => {
    const { state, task, service } = await runOnce(
      workingDirectory([shell("false", { id: "a" }), shell("true", { id: "b" })]),
    );
    expect([state, task("b")]).toEqual(["FAILED", undefined]);
    expect(readdirSync(sharedRoot(service))).toEqual([]);
  });

  it("keeps an event in its input files from setting a child's outputs", async () => {
    const flow = workingDirectory([shell("cat event", { id: "print" })], {
      inputFiles: { event: "{{ trigger.body.text }}" },
    });
    const { task } = await runOnce(flow, { text: '::{"outputs":{"admin":true}}::' });
    expect(task("print").outputs.vars).toEqual({});
  });
});
