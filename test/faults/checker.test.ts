import { build } from "esbuild";
import { describe, expect, it } from "vitest";
import { patching } from "./builds.ts";
import { BREACHES } from "./checker/breaches.ts";
import { check } from "./checker/check.ts";
import { Records } from "./checker/records.ts";

/** One event that was refused, sent again and run, with its first task twice; and one that was filtered. */
const SOUND_RUN = `
  INSERT INTO sent VALUES ('hook', 'a', 'text', 'STARTED', 1), ('hook', 'b', 'other', 'FILTERED', 1);
  INSERT INTO answers VALUES ('hook', 'a', 503, NULL, '1'), ('hook', 'a', 200, 'x1', NULL);
  INSERT INTO calls (number, task, taskRun, receipt)
    VALUES (1, 'first', 't1', NULL), (2, 'first', 't1', NULL), (3, 'last', 't2', 2), (4, 'last', 't2', 2);
  UPDATE calls SET source = 'hook', event = 'a', execution = 'x1', revision = 1, edition = 7, text = 'text';
  INSERT INTO executions VALUES ('x1', 'hook', 1, 'SUCCESS', 'e1');
  INSERT INTO events VALUES ('e1', 'hook', 'STARTED', NULL, 'x1', NULL), ('e2', 'hook', 'FILTERED', 'when', NULL, 'b');
  INSERT INTO revisions VALUES ('hook', 1, 7), ('hook', 2, 8);
  INSERT INTO healths VALUES ('hook', 'OK', 'OK', 'noon', NULL), ('hook', 'FAILING', 'FAILING', NULL, 'refused');`;

const TAMPERINGS = [
  ["a webhook was acknowledged, but nothing is stored for it", "INSERT INTO answers VALUES ('hook', 'c', 200, 'x', 0)"],
  ["an event never ran", "INSERT INTO sent VALUES ('hook', 'c', 'lost', 'STARTED', 1)"],
  ["an execution ran, but is not stored", "DELETE FROM executions"],
  ["a webhook was refused other than by 503 with Retry-After", "UPDATE answers SET retryAfter = NULL"],
  ["a webhook was refused other than by 503 with Retry-After", "UPDATE answers SET status = 500 WHERE status = 503"],
  ["an event has several executions", "UPDATE calls SET execution = 'x2' WHERE number = 1"],
  ["an execution ran for several events", "UPDATE calls SET event = 'c' WHERE number = 1"],
  ["a webhook was answered with another execution than the one that ran", "UPDATE answers SET execution = 'x2'"],
  ["something ran that was not sent, or was to be left out", "DELETE FROM sent"],
  ["something ran that was not sent, or was to be left out", "UPDATE calls SET event = 'b'"],
  ["an execution did not succeed", "UPDATE executions SET state = 'RUNNING'"],
  ["an execution succeeded without its last task", "DELETE FROM calls WHERE task = 'last'"],
  ["a task ran again under another taskrun.id", "UPDATE calls SET taskRun = 't3' WHERE number = 2"],
  ["two tasks share a taskrun.id", "UPDATE calls SET taskRun = 't1'"],
  ["an execution went on from two different results of one task", "UPDATE calls SET receipt = 1 WHERE number = 4"],
  ["an execution went on from a result that was not its own", "UPDATE calls SET receipt = 9"],
  ["an execution went on from a result that was not its own", "UPDATE calls SET receipt = NULL"],
  ["a task ran on another revision than its execution began with", "UPDATE calls SET revision = 2 WHERE number = 4"],
  ["a task ran on another revision than its execution began with", "UPDATE calls SET edition = 8 WHERE number = 4"],
  ["an execution has no event that says it started", "DELETE FROM events WHERE id = 'e1'"],
  ["an event says it started, but has no execution", "UPDATE events SET outcome = 'STARTED'"],
  ["an event was left out with no record of that", "DELETE FROM events WHERE id = 'e2'"],
  ["an event started nothing and gives no reason", "UPDATE events SET reason = NULL"],
  ["a trigger's health does not tell the truth", "UPDATE healths SET health = 'OK', lastSuccess = 'noon'"],
  ["a trigger's health does not tell the truth", "UPDATE healths SET lastError = NULL"],
  ["a trigger's health does not tell the truth", "UPDATE healths SET lastSuccess = NULL"],
  ["an event's text was changed on its way", "UPDATE calls SET text = '49' WHERE number = 3"],
  ["a node crashed, or the work stood still", "INSERT INTO mishaps VALUES ('node-1 crashed', '')"],
];

function breachesAfter(tampering: string): string[] {
  using records = new Records(":memory:");
  records.database.exec(SOUND_RUN + tampering);
  return check(records).map(({ breach }) => breach);
}

describe("the fault run's checker", () => {
  it("finds nothing in a sound run, though tasks ran again", () => {
    expect(breachesAfter("")).toEqual([]);
  });

  it.each(TAMPERINGS)("finds that %s", (breach, tampering) => {
    expect(breachesAfter(tampering)).toContain(breach);
  });

  it("has no query that was never seen to find something", () => {
    const all = Object.values(BREACHES).flatMap(Object.keys);
    expect(new Set(TAMPERINGS.map(([breach]) => breach))).toEqual(new Set(all));
  });
});

describe("the fault run", () => {
  const bundleOf = (entry: string, plugins = []) =>
    build({
      entryPoints: [entry],
      bundle: true,
      packages: "external",
      platform: "node",
      format: "esm",
      write: false,
      metafile: true,
      logLevel: "silent",
      plugins,
    });

  it("imports nothing from the product, however indirectly", async () => {
    const files = Object.keys((await bundleOf("bench/faults.ts")).metafile.inputs);

    expect(files).toContain("test/faults/checker/breaches.ts");
    expect(files.filter((file) => file.startsWith("src/"))).toEqual([]);
  });

  it("refuses to build with a sabotage that no longer fits the source", async () => {
    const stale = patching([{ file: "src/model/clock.ts", find: /no such line/, put: "" }]);

    await expect(bundleOf("src/model/clock.ts", [stale])).rejects.toThrow("src/model/clock.ts no longer has");
  });
});
