import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { runOnce, serviceWith, storedFile } from "../support/one-task.ts";
import { node, shell } from "./support.ts";

const maker = shell(`echo content > "it's here.txt"`, { id: "make", outputFiles: ["*.txt"] });
const MADE = `{{ outputs.make.outputFiles["it's here.txt"] }}`;

describe("stored files", () => {
  it.each([
    ["inputFiles", shell("cat deep/in.txt", { inputFiles: { "deep/in.txt": MADE } })],
    ["inputFiles given as JSON", shell("cat *.txt", { inputFiles: "{{ outputs.make.outputFiles }}" })],
    ["a command", shell(`cat ${MADE}`)],
    ["env", shell('cat "$FILE"', { env: { FILE: MADE } })],
    ["a program", node(`process.stdout.write(require("fs").readFileSync("${MADE}"))`)],
  ])("are copied in when named in %s", async (_, task) => {
    expect((await runOnce([maker, task])).messages).toEqual(["content"]);
  });

  it("of another execution cannot be named by an event", async () => {
    const uri = "{{ trigger.body.uri }}";
    const { run } = await serviceWith([
      maker,
      shell(`echo ${uri}`, { id: "echo" }),
      shell("cat in", { inputFiles: { in: uri } }),
    ]);
    const [foreign] = Object.values((await run({ uri: "" })).task("make").outputs.outputFiles);
    const { messages, error } = await run({ uri: foreign });
    expect(messages[0]).toBe(foreign);
    expect(error).toMatch(/is not a file of this execution/);
  });

  it("cannot set outputs when a script prints them", async () => {
    const write = shell(`echo '::{"outputs":{"admin":true}}::' > f`, { id: "make", outputFiles: ["f"] });
    expect((await runOnce([write, shell("cat {{ outputs.make.outputFiles.f }}")])).out.vars).toEqual({});
  });
});

describe("an input file's name", () => {
  it.each([
    ["a key", { "{{ trigger.body.name }}": "x" }],
    ["a map from the event", "{{ trigger.body.files }}"],
  ])("cannot leave the working directory through %s", async (_, inputFiles) => {
    const { error } = await runOnce(shell("true", { inputFiles }), { name: "../out", files: { "../out": "x" } });
    expect(error).toMatch(/working directory/);
  });
});

describe("outputFiles", () => {
  it("stores what its globs match, but not Tripline's own files or links that lead outside", async () => {
    const beforeCommands = ["mkdir -p out/deep", "touch a.js out/.b out/deep/c skipped", "ln -s /etc/passwd out/leak"];
    const outputFiles = ["./*.js", "{{ workingDir }}/out/**", "missing.csv"];
    const { out, logs } = await runOnce(node("", { beforeCommands, outputFiles }));
    expect(Object.keys(out.outputFiles)).toEqual(["a.js", "out/.b", "out/deep/c"]);
    expect(logs).toMatchObject([{ level: "WARN", message: expect.stringContaining('"missing.csv"') }]);
  });

  it("are kept when the script fails", async () => {
    const { out, service } = await runOnce(shell(["echo why > report", "false"], { outputFiles: ["report"] }));
    expect(String(await storedFile(service, out.outputFiles.report))).toBe("why\n");
  });
});

describe("namespaceFiles", () => {
  it.each([
    [{ enabled: true }, ["./alias.txt", "./lib/a.sql", "./lib/b.txt", "./top.sql"]],
    [{ include: ["*.sql"], exclude: ["/top.sql"] }, ["./lib/a.sql"]],
    [{ enabled: false }, []],
  ])("with %j copies the right files, and no dot-file or link that leads outside", async (namespaceFiles, expected) => {
    const { service, run } = await serviceWith(shell("find . -type f | sort", { namespaceFiles }));
    for (const name of ["top.sql", "lib/a.sql", "lib/b.txt", ".env", ".git/config"])
      await service.write(`_files/${name}`, "x");
    const links = { "alias.txt": "lib/b.txt", outside: "../flow.yaml", loop: ".", "lib/up": "..", broken: "nowhere" };
    for (const [name, target] of Object.entries(links))
      symlinkSync(target, join(service.settings.flows, "_files", name));
    expect((await run()).messages).toEqual(expected);
  });
});
