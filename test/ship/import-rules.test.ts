import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { scratchFolder } from "../support/scratch.ts";

const ALLOWED = {
  "plugin/type.ts": 'import type { Zone } from "../calendar/zone.ts";',
  "connectors/field.ts": 'import { duration } from "../plugin/fields.ts";',
};

const FORBIDDEN = {
  "plugin/code.ts": 'import { type Zone, UTC } from "../calendar/zone.ts";',
  "plugin/effect.ts": 'import "../calendar/zone.ts";',
  "connectors/other-file.ts": 'export { defineTask } from "../plugin/task.ts";',
  "intake/late.ts": 'await import("../runner/course.ts");',
  "unknown/folder.ts": "",
};

it("names each import that the layers forbid, and no other", () => {
  const root = scratchFolder();
  for (const [path, source] of Object.entries({ ...ALLOWED, ...FORBIDDEN })) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), source);
  }

  const check = ["--import", "tsx", "scripts/check-imports.ts", root];
  const { status, stderr } = spawnSync(process.execPath, check, { encoding: "utf8" });

  const named = stderr
    .trim()
    .split("\n")
    .map((line) => line.slice(root.length + 1, line.indexOf(": ")));
  expect([status, named.sort()]).toEqual([1, Object.keys(FORBIDDEN).sort()]);
});
