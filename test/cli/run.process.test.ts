import { readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { failing, logging, returning, webhook, yamlOf } from "../operations/support.ts";
import { type CliOptions, spawnCli } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";

async function begin(
  flow: object,
  words: string[] = [],
  files: Record<string, string | Buffer> = {},
  options?: CliOptions,
) {
  const cwd = scratchFolder();
  for (const [name, content] of Object.entries({ "flow.yaml": yamlOf(flow), ...files }))
    await writeFile(join(cwd, name), content);
  return spawnCli(["run", "flow.yaml", ...words], { cwd, ...options });
}

const run = async (...given: Parameters<typeof begin>) => (await begin(...given)).ended;

describe("tripline run", () => {
  it("takes inputs and files, prints the log, and leaves nothing behind", async () => {
    const temporary = scratchFolder();
    const inputs = [
      { id: "sum", type: "STRING" },
      { id: "data", type: "FILE" },
    ];
    const flow = { inputs, tasks: [logging("{{ inputs.sum }} {{ read(inputs.data) }}")] };

    const { code, stdout } = await run(
      flow,
      ["--input", "sum=1+1=2", "-i", "data=a.csv"],
      { "a.csv": "rows" },
      { env: { TMPDIR: temporary, TRIPLINE_DATABASE: "postgres://127.0.0.1:1/real" } },
    );

    expect(stdout).toMatch(/Z INFO {2}log: 1\+1=2 rows\nExecution \w+ ended SUCCESS/);
    expect([code, await readdir(temporary)]).toEqual([0, []]);
  });

  it("prints only the execution with --json, and exits by its state", async () => {
    const [warned, failed] = await Promise.all([
      run({ tasks: [failing("fail", { allowFailure: true })] }, ["--json"]),
      run({ tasks: [failing()] }, ["--json"]),
    ]);

    expect([warned.code, warned.json().state.current, failed.code, failed.json().state.current]).toEqual([
      0,
      "WARNING",
      1,
      "FAILED",
    ]);
    expect(failed.stderr).toContain("ERROR fail:");
  });

  it.each([
    ["UTF-8 with a byte order mark", (text: string) => `\uFEFF${text}\r\n`],
    ["UTF-8", (text: string) => text],
  ])("gives an event in %s as the trigger, through the trigger's inputs", async (_name, encode) => {
    const flow = {
      inputs: [{ id: "who", type: "STRING" }],
      triggers: [webhook({ inputs: { who: "{{ trigger.body.who }}" } })],
      tasks: [returning("{{ inputs.who }} {{ trigger.body.id }}")],
    };

    const { json } = await run(flow, ["--event", "event.json", "--json"], {
      "event.json": encode('{"body": {"who": "Zoë", "id": 9007199254740993}}'),
    });

    expect(json().taskRunList[0].outputs.value).toBe("Zoë 9007199254740993");
  });

  it("masks secrets, and lets nothing in data act on the terminal or pass for a line", async () => {
    const flow = {
      inputs: [{ id: "text", type: "STRING" }],
      tasks: [logging("{{ secret('KEY') }} {{ inputs.text }}")],
    };

    const { stdout } = await run(
      flow,
      ["-i", "text=\u001b[2J\u009b\r\u202e\nforged"],
      {},
      { env: { TRIPLINE_SECRET_KEY: "hush-hush" } },
    );

    expect(stdout).toContain("log: ****** \\u001b[2J\\u009b\\u000d\\u202e\n    forged\n");
  });

  it("prints a line before the flow ends, and kills it on Ctrl-C", async () => {
    const { output, stop } = await begin({
      tasks: [logging("begun"), { id: "nap", type: "core.flow.Sleep", duration: "PT1H" }],
    });

    await expect.poll(() => output.stdout).toContain("begun");

    expect(await stop("SIGINT")).toMatchObject({ code: 1, stdout: expect.stringContaining("ended KILLED") });
  });

  it("finds subflows beside the file, past a broken one, and waits for those that the flow does not", async () => {
    const child = yamlOf({
      id: "child",
      tasks: [{ id: "nap", type: "core.flow.Sleep", duration: "PT0.3S" }, logging("from below")],
    });
    const flow = {
      tasks: [{ id: "call", type: "core.flow.Subflow", namespace: "test", flowId: "child", wait: false }],
    };

    const { code, stdout } = await run(flow, [], {
      "child.YML": child,
      "broken.yaml": "id: [",
      "z.yaml": yamlOf({ tasks: [failing()] }),
    });

    expect([code, stdout]).toEqual([0, expect.stringContaining("test/child log: from below")]);
  });

  it("reports on the execution that a retry made", async () => {
    const retry = { type: "constant", interval: "PT0.01S", maxAttempts: 2, behavior: "CREATE_NEW_EXECUTION" };

    expect((await run({ retry, tasks: [failing()] }, ["--json"])).json().state.current).toBe("FAILED");
  });

  it("ends at a pause that nobody could resume", async () => {
    expect(await run({ tasks: [{ id: "ask", type: "core.flow.Pause" }] })).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("only a service can resume it"),
    });
  });

  it("names the cause when the flow, an input or the event is wrong", async () => {
    const failures = await Promise.all([
      run({ tasks: [{ id: "a", type: "core.log.Lug" }] }),
      run({}, ["-i", "name=x"]),
      run({}, ["--event", "e.json"], { "e.json": "{nope" }),
      run({}, ["-i", "name"]),
    ]);

    expect(failures).toMatchObject([
      { code: 1, stderr: expect.stringMatching(/^flow.yaml:5:\d+.*core.log.Log/s) },
      { code: 1, stderr: expect.stringContaining('no input "name"') },
      { code: 1, stderr: expect.stringMatching(/^e.json is not a JSON object/) },
      { code: 2, stderr: expect.stringContaining("name=value") },
    ]);
  });
});
