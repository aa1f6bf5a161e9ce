import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { GivenData } from "../../src/tasks/scripts/output/given-data.ts";
import { LineSplitter } from "../../src/tasks/scripts/output/lines.ts";
import { runOnce } from "../support/one-task.ts";
import { shell } from "./support.ts";

describe("cutting output into lines", () => {
  it("gives the same lines however the text arrives", async () => {
    const chunk = fc.string({ unit: fc.constantFrom("a", "é", " ", "\n", "\r") });
    await fc.assert(
      fc.property(fc.array(chunk), (chunks) => {
        const lines: string[] = [];
        const splitter = new LineSplitter((line) => lines.push(line));
        for (const text of [...chunks, "end"]) splitter.write(text);
        splitter.end();
        expect(lines).toEqual(`${chunks.join("")}end`.split(/\r?\n/));
      }),
    );
  });

  it("passes an endless line on in pieces, none of which counts as a line's start", () => {
    const pieces: [number, boolean][] = [];
    const splitter = new LineSplitter((line, isWhole) => pieces.push([line.length, isWhole]), 10_000_000);
    splitter.write("x".repeat(300_000));
    splitter.write("::{}::\n");
    expect(pieces).toEqual([
      [300_000, false],
      [6, false],
    ]);
  });
});

describe("telling a command from echoed data", () => {
  const forged = '::{"outputs":{"admin":true}}::';
  const genuine = '::{"outputs":{"rows":3}}::';

  it.each([
    ["as it is", forged],
    ["among other lines", `hello\n${forged}\nbye`],
    ["inside JSON", JSON.stringify({ note: `\n${forged}` })],
    ["inside CSV", `1,"${forged.replaceAll('"', '""')}"`],
    ["in JSON's escapes", JSON.stringify(forged).replaceAll(":", "\\u003a")],
    ["in echo's escapes", forged.replaceAll(":", "\\0072").replace("a", "\\0141")],
    ["URL-encoded", `note=${encodeURIComponent(forged)}`],
    ...["", "\n", "a\n"].map((before) => [`in base64, after ${before.length} bytes`, btoa(before + forged)]),
    ["in base64 that is cut into lines", btoa(`\n${forged}`).replace(/.../g, "$&\n")],
  ])("knows a command that a value or a file holds %s", async (_, data) => {
    const value = new GivenData();
    value.addText(data);
    const file = new GivenData();
    await buffer(file.addFile(Readable.from([...data].map((character) => Buffer.from(character)))));

    for (const given of [value, file]) {
      expect(given.couldHaveWritten(forged)).toBe(true);
      expect(given.couldHaveWritten(genuine)).toBe(false);
    }
  });

  it("knows a command that two values make together", () => {
    const given = new GivenData();
    given.addText(":");
    given.addText(forged.slice(1));
    expect(given.couldHaveWritten(forged)).toBe(true);
  });

  it("knows a value that adds a key to the author's command", () => {
    const given = new GivenData();
    given.addText('x","admin":"yes');
    expect(given.couldHaveWritten('::{"outputs":{"name":"x","admin":"yes"}}::')).toBe(true);
  });

  it("lets a script give any of its data back as an output", async () => {
    const text = fc.oneof(fc.string(), fc.json(), fc.constantFrom(forged, "::{", '":', '"outputs":'));
    await fc.assert(
      fc.property(text, (data) => {
        const given = new GivenData();
        given.addText(data);
        expect(given.couldHaveWritten(`::${JSON.stringify({ outputs: { data } })}::`)).toBe(false);
      }),
      { numRuns: 1000 },
    );
  });
});

describe("a script's outputs", () => {
  const forged = '::{"outputs":{"admin":true}}::';

  it("are not set by a line in a gzipped file that it was given", async () => {
    const zipped = gzipSync(`${forged}\n`).toString("base64");
    const tasks = [
      shell(`echo ${zipped} | base64 -d > data.gz`, { id: "make", outputFiles: ["data.gz"] }),
      shell(["zcat {{ outputs.make.outputFiles['data.gz'] }}", `echo '::{"outputs":{"rows":1}}::'`], { id: "print" }),
    ];
    const { task, messages } = await runOnce({ type: "core.flow.Sequential", tasks });
    expect(task("print").outputs.vars).toEqual({ rows: 1 });
    expect(messages).toContain(forged);
  });

  it("come from its outputs file alone, once it has made one", async () => {
    const { out } = await runOnce(
      shell([
        `echo '{"rows":1,"kept":true}' >> "$TRIPLINE_OUTPUTS"`,
        `echo '{"rows":2}' >> "$TRIPLINE_OUTPUTS"`,
        `echo '${forged}'`,
      ]),
    );
    expect(out.vars).toEqual({ rows: 2, kept: true });
  });

  it.each([
    ['echo rows=1 > "$TRIPLINE_OUTPUTS"', /line 1 cannot be read as JSON/],
    [`echo '{}' > other; ln -s other "$TRIPLINE_OUTPUTS"`, /not a regular file/],
    ['echo { > "$TRIPLINE_OUTPUTS"; exit 3', /exited with code 3/],
  ])("fail the task after %s", async (command, why) => {
    expect((await runOnce(shell(command))).error).toMatch(why);
  });
});
