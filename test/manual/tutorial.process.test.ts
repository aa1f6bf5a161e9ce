import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { shellWords } from "../../src/model/shell-words.ts";
import { runCli, spawnServe } from "../support/cli.ts";
import { builtCli } from "../support/run/shared.ts";
import { scratchFolder } from "../support/scratch.ts";
import { blocksOf } from "./pages.ts";

/** The page shows some of a command's lines, in order, with … for what it leaves out of one. */
function patternOf(shown: string) {
  const lineOf = (line: string) => line.split(" … ").map(RegExp.escape).join(".*");
  return new RegExp(shown.trim().split("\n").map(lineOf).join("[^]*"));
}

it("works as it is written, from the first command to the last", { timeout: 300_000 }, async () => {
  const cwd = scratchFolder();
  const prelude = `tripline() { ${shellWords(process.execPath, await builtCli())} "$@"; }`;
  const shell = async (commands: string) =>
    (await promisify(execFile)("sh", ["-ec", `${prelude}\n${commands}`], { cwd })).stdout;
  const blocks = blocksOf("docs/tutorial.md");

  for (const [index, { language, text }] of blocks.entries()) {
    const next = blocks[index + 1];
    if (language === "yaml") {
      const file = /^# (\S+)/.exec(text)?.[1] ?? "";
      writeFileSync(join(cwd, file), text);
      const listed = async () => (await runCli(["flows"], { cwd })).stdout;
      await expect.poll(listed, { interval: 250 }).toContain(/^id: (\w+)/m.exec(text)?.[1]);
    } else if (text === "tripline serve\n") {
      await spawnServe([], { cwd });
    } else if (language === "sh" && next?.language === "text") {
      // A reader would ask again, too, if the runs had not ended yet.
      await expect.poll(() => shell(text), { interval: 500, message: text }).toMatch(patternOf(next.text));
    } else if (language === "sh") {
      await shell(text);
    }
  }

  expect(await shell("ls inbox/done")).toBe("march orders.csv\n");
});
