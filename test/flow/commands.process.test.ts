import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { runCli, spawnServe } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";
import { flowText, writeFiles } from "./library-support.ts";

describe("tripline validate", () => {
  it("lists every problem of every file, and those between files, and exits 1", async () => {
    const files = {
      "flows/a.yaml": flowText("a"),
      "flows/b.yml": flowText("a"),
      "c.yaml": flowText("c").replace("message", "mesage"),
    };
    const { code, stdout } = await runCli(["validate", "flows", "flows/a.yaml", "c.yaml", "none.yaml"], {
      cwd: writeFiles(scratchFolder(), files),
    });
    expect(code).toBe(1);
    expect(stdout).toContain(
      "flows/b.yml:1:1  error  flow.duplicate-flow\n  The flow test/a is already defined in flows/a.yaml.",
    );
    expect(stdout).toContain(
      'c.yaml:6:5  error  flow.unknown-key\n  Task "log" has no key "mesage".\n  Fix: Did you mean "message"?',
    );
    expect(stdout).toContain("Checked 4 files: 3 errors, no warnings.");
  });

  it("passes a flow with warnings, and needs none of its secrets", async () => {
    const cwd = writeFiles(scratchFolder(), { "a.yaml": flowText("a", `"{{ secret('KEY') }} {{ inputs.none }}"`) });
    const { code, json } = await runCli(["validate", "a.yaml", "--json"], { cwd });
    expect([code, json()]).toMatchObject([
      0,
      { valid: true, files: [{ flow: "test/a", problems: [{ severity: "warning", at: { line: 6 } }] }] },
    ]);
  });

  it("does not pass a folder with no flows in it", async () => {
    expect(await runCli(["validate", "."])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("flow.no-files"),
    });
  });
});

describe("tripline eval", () => {
  it("prints the rendered text, with secrets masked", async () => {
    const words = ["eval", "{{ n + 1 }} {{ secret('KEY') }}", "--context", '{"n": 9007199254740993}'];
    expect(await runCli(words, { env: { TRIPLINE_SECRET_KEY: "hunter22" } })).toMatchObject({
      code: 0,
      stdout: "9007199254740994 ******\n",
    });
  });

  it.each([
    [["{{ missing }}"], /missing/],
    [["a", "--context", "[1]"], /not a JSON object/],
  ])("exits 1 on %j and says why", async (words, why) => {
    expect(await runCli(["eval", ...words])).toMatchObject({ code: 1, stdout: "", stderr: expect.stringMatching(why) });
  });
});

describe("tripline init", () => {
  it("writes flows that run on a dropped file and on a request", async () => {
    const cwd = scratchFolder();
    await runCli(["init"], { cwd });
    expect((await runCli(["validate", "flows"], { cwd })).stdout).toContain("no errors, no warnings");

    const { api } = await spawnServe([], { cwd });
    writeFileSync(join(cwd, "inbox", "it's $HOME.txt"), "one\ntwo\n");
    await fetch(`${api.url}/api/v1/executions/webhook/starter/hello/try-me`, {
      method: "POST",
      body: '{"name": "Ada"}',
    });
    const messagesOf = async (flowId) => {
      const { results } = await api.ok(`GET /executions/search?namespace=starter&flowId=${flowId}`);
      return results.length === 0 ? [] : (await api.ok(`GET /logs/${results[0].id}`)).map(({ message }) => message);
    };
    await expect.poll(() => messagesOf("hello")).toContain("Hello, Ada!");
    await expect.poll(() => messagesOf("new_file")).toContain("it's $HOME.txt has 2 lines");
  });

  it("overwrites nothing, and keeps the watched folder out of reach of the loader", async () => {
    const cwd = writeFiles(scratchFolder(), { "hello.yaml": "mine" });
    expect((await runCli(["init", "."], { cwd })).stdout).toContain("Kept hello.yaml");
    expect(readFileSync(join(cwd, "hello.yaml"), "utf8")).toBe("mine");
    expect(readFileSync(join(cwd, "new_file.yaml"), "utf8")).toContain("from: .inbox");
    expect([existsSync(join(cwd, ".inbox")), existsSync(join(cwd, "inbox"))]).toEqual([true, false]);
  });
});

describe("a FILE input", () => {
  it("is uploaded, read by a task, and handed on as a FILE output that can be downloaded", async () => {
    const flow = `id: shout
namespace: test
inputs: [{ id: text, type: FILE }]
tasks:
  - { id: upper, type: scripts.shell.Commands, commands: ["tr a-z A-Z < {{ inputs.text }} > out.txt"], outputFiles: [out.txt] }
outputs: [{ id: loud, type: FILE, value: "{{ outputs.upper.outputFiles['out.txt'] }}" }]
`;
    const { api } = await spawnServe([], { cwd: writeFiles(scratchFolder(), { "flows/shout.yaml": flow }) });
    const headers = { authorization: `Bearer ${api.token}` };
    const body = new FormData();
    body.set("text", new File(["quiet\n"], "in.txt"));
    const run = await fetch(`${api.url}/api/v1/executions/test/shout?wait=true`, { method: "POST", headers, body });
    const { id, outputs } = await run.json();

    const file = await fetch(`${api.url}/api/v1/executions/${id}/file?${new URLSearchParams({ path: outputs.loud })}`, {
      headers,
    });
    expect(await file.text()).toBe("QUIET\n");
  });
});
