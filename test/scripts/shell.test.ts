import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { runOnce, serviceWith, storedFile } from "../support/one-task.ts";
import { node, shell } from "./support.ts";

const TEXT = "{{ trigger.body.text }}";

describe("a shell task", () => {
  it("runs beforeCommands and commands in one shell, in a folder that is then removed", async () => {
    const commands = ['echo "$greeting {{ trigger.body.b }} $WHO"', "pwd", "echo {{ workingDir }}", "echo $HERE"];
    const env = { WHO: 7, HERE: "{{ workingDir }}" };
    const task = shell(commands, { beforeCommands: ["greeting={{ trigger.body.a }}"], env });
    const { out, messages } = await runOnce(task, { a: "hello", b: "there" });
    const [greeting, ...folders] = messages;
    expect(greeting).toBe("hello there 7");
    expect(folders).toEqual(Array(3).fill(folders[0]));
    await expect.poll(() => existsSync(folders[0])).toBe(false);
    expect(out).toEqual({ exitCode: 0, vars: {}, outputFiles: {} });
  });

  it("stops at a failing command, and says why", async () => {
    const { error, out, logs } = await runOnce(shell(["echo broken >&2", "(exit 3)", "echo never"]));
    expect(error).toBe("The script exited with code 3: broken");
    expect(out.exitCode).toBe(3);
    expect(logs).toMatchObject([{ level: "ERROR", message: "broken" }, { message: error }]);
  });

  it("goes on past a failing command without failFast, in the interpreter that it names", async () => {
    const script = 'false\nwords=(a b)\necho "${words[1]}"';
    const task = { type: "scripts.shell.Script", script, failFast: false, interpreter: ["bash", "-c"] };
    expect(await runOnce(task)).toMatchObject({ state: "SUCCESS", messages: ["b"] });
  });

  it("has no input to read, and fails on a slip in its syntax", async () => {
    const { messages, out } = await runOnce(shell(["cat", "echo read nothing", "fi"]));
    expect([messages.includes("read nothing"), out.exitCode]).toEqual([true, 2]);
  });

  it("runs a script that is longer than an argument may be", async () => {
    expect((await runOnce(shell([`# ${"x".repeat(200_000)}`, `echo ${TEXT}`]), { text: "ran" })).messages).toEqual([
      "ran",
    ]);
  });

  it("inherits only the basics and the variables that are passed on", async () => {
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv("KEPT_BACK", "1").stubEnv("PASSED_ON", "2");
    const { messages } = await runOnce(shell("env"), {}, { settings: { passEnv: ["PASSED_ON"] } });
    expect(messages).toEqual(expect.arrayContaining(["PASSED_ON=2", `HOME=${process.env.HOME}`]));
    expect(messages.join()).not.toContain("KEPT_BACK");
  });

  it.each([
    ["holds NUL", "a\0b"],
    ["is over 128 KiB", "x".repeat(140_000)],
  ])("points to inputFiles when a value %s", async (_, text) => {
    expect((await runOnce(shell(`echo ${TEXT}`), { text })).error).toContain("inputFiles");
    expect((await runOnce(shell("true", { env: { TEXT } }), { text })).error).toContain("inputFiles");
  });

  it("masks secrets in its log, also one of several lines", async () => {
    const env = { TRIPLINE_SECRET_KEY: "first-line-of-key\nsecond-line-of-key" };
    const { messages } = await runOnce(shell("echo {{ secret('KEY') }}"), {}, { env });
    expect(messages.length).toBeGreaterThan(0);
    expect(messages.join()).not.toContain("line-of-key");
  });

  it.each([
    ["a million lines", "seq 1000000"],
    ["one huge line", "head -c 100000000 /dev/zero | tr '\\0' x"],
  ])("prints %s up to the log's limit, and still gives its outputs", async (_, flood) => {
    const task = shell([flood, "echo", `echo '::{"outputs":{"done":true}}::'`]);
    const { out, messages } = await runOnce(task, {}, { settings: { maxLogSize: 10_000 } });
    expect(out.vars).toEqual({ done: true });
    expect(messages.at(-1)).toMatch(/log stops here/);
  });
});

describe("text from an event", () => {
  it("reaches every kind of script unchanged", async () => {
    const keep = { outputFiles: ["out"] };
    const tasks = {
      sh: shell(`printf %s ${TEXT} > out`, keep),
      bash: shell(`printf %s '${TEXT}' > out`, { ...keep, interpreter: ["bash", "-c"] }),
      env: shell('printf %s "$TEXT" > out', { ...keep, env: { TEXT } }),
      file: shell("true", { ...keep, inputFiles: { out: TEXT } }),
      shFile: shell("sh run.sh", { ...keep, inputFiles: { "run.sh": `printf %s "${TEXT}" > out` } }),
      jsFile: shell("node a.js", { ...keep, inputFiles: { "a.js": `require("fs").writeFileSync("out", '${TEXT}')` } }),
      node: node(`require("fs").writeFileSync("out", \`${TEXT}\`)`, keep),
    };
    const { service, run } = await serviceWith(Object.entries(tasks).map(([id, task]) => ({ id, ...task })));
    const texts = fc.string({ unit: fc.constantFrom(..."a \"'`\\$(){};*#\n\ré😀") });
    await fc.assert(
      fc.property(texts, async (text) => {
        const { task } = await run({ text });
        for (const id of Object.keys(tasks)) {
          expect(String(await storedFile(service, task(id).outputs.outputFiles.out)), id).toBe(text);
        }
      }),
      { numRuns: 8, examples: [["'\"; touch owned; $(false) `false` ${x}\\"]] },
    );
  });

  it.each([
    ["a command", shell(`echo ${TEXT}`)],
    ["env", shell('echo "$TEXT"', { env: { TEXT } })],
    ["a whole env from the event", shell('echo "$text"', { env: "{{ trigger.body }}" })],
    ["an input file", shell("cat in.txt; echo", { inputFiles: { "in.txt": TEXT } })],
    ["a program", node(`console.log("${TEXT}")`)],
  ])("cannot set outputs when it is echoed from %s", async (_, task) => {
    const forged = '::{"outputs":{"admin":true}}::';
    const beforeCommands = [`echo '::{"outputs":{"admin":false}}::'`];
    const { out, messages } = await runOnce({ ...task, beforeCommands }, { text: `hi\n${forged}` });
    expect(out.vars).toEqual({ admin: false });
    expect(messages).toContain(forged);
  });
});

describe("a line of the form ::{...}::", () => {
  it("merges outputs with their types, and logs what it is told to", async () => {
    const { out, logs } = await runOnce(
      shell([
        `echo '::{"outputs":{"a":1,"b":[true,null]}}::'`,
        `echo '::{"logs":[{"level":"WARN","message":"careful"}]}::'`,
        `printf '::{"outputs":{"a":12345678901234567890}}::\\r\\n'`,
        `printf '::{"outputs":{"c":"{{ trigger.body.c }}"}}::' >&2`,
      ]),
      { c: "from the event" },
    );
    expect(out.vars).toEqual({ a: 12345678901234567890n, b: [true, null], c: "from the event" });
    expect(logs).toMatchObject([{ level: "WARN", message: "careful" }]);
  });

  it("only warns when it is not JSON", async () => {
    const { state, logs } = await runOnce(shell("echo '::{oops}::'"));
    expect(state).toBe("SUCCESS");
    expect(logs).toMatchObject([{ level: "WARN" }, { level: "INFO", message: "::{oops}::" }]);
  });

  it("fails the task when it is over the limit for a value", async () => {
    const task = node('console.log(`::${JSON.stringify({ outputs: { big: "x".repeat(1e6) } })}::`)');
    expect((await runOnce(task, {}, { settings: { maxValueSize: 10_000 } })).error).toMatch(
      /over the limit.*outputFiles/,
    );
  });
});

describe("a Node script", () => {
  it("loads its input files with require or import, even when the data folder is inside an ES module project", async () => {
    const inputFiles = { "lib.js": "exports.answer = 42;" };
    const { service, run } = await serviceWith([
      node('console.log(require("./lib.js").answer + {{ trigger.body }}.n)', { id: "required", inputFiles }),
      node('import { answer } from "./lib.js";\nconsole.log(answer)', { id: "imported", inputFiles }),
    ]);
    await service.write("../package.json", '{"type": "module"}');
    const { logs } = await run({ n: 1 });
    expect(logs.filter(({ level }) => level === "INFO").map(({ message }) => message)).toEqual(["43", "42"]);
    await expect.poll(() => readdirSync(join(service.settings.data, "scripts/work"))).toEqual([]);
  });
});
