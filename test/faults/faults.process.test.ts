import { rm } from "node:fs/promises";
import { describe, it } from "vitest";
import { builtCli } from "../support/run/shared.ts";
import { lacks } from "../support/servers/lacks.ts";
import { buildService, SABOTAGES } from "./builds.ts";
import { type RunOptions, runFaults } from "./run.ts";

const EVENTS = 3000;
const LIMIT_MS = 900_000;

// The runs spend most of their time waiting for leases and restarts, so they go side by side.
describe.skipIf(await lacks("postgres", "libfaketime", "minio", "kafka")).concurrent("a short fault run", () => {
  it.for(["sqlite", "postgres"] as const)(
    "keeps every promise through one fault of each kind, on %s",
    { timeout: LIMIT_MS },
    async (store, { expect, annotate }) => {
      const result = await runFaults({ cli: await builtCli(), store, events: EVENTS, seed: 1 });
      if (result.skipped) await annotate(`The disk was not filled: ${result.skipped}`);

      expect(result.findings, `The records and logs are in ${result.folder}`).toEqual([]);
      const total = (count: "sent" | "duplicates" | "tasksRunAgain") =>
        result.sources.reduce((sum, source) => sum + source[count], 0);
      expect(result.sources.filter(({ executions }) => executions > 0)).toHaveLength(7);
      expect(total("sent")).toBeGreaterThan(EVENTS);
      expect(total("duplicates")).toBeGreaterThan(0);
      expect(total("tasksRunAgain")).toBeGreaterThan(0);
    },
  );

  const catches: [keyof typeof SABOTAGES, string, Pick<RunOptions, "store" | "kinds" | "faults">][] = [
    [
      "acknowledges before it commits",
      "a webhook was acknowledged, but nothing is stored for it",
      { store: "postgres", kinds: ["cut a node off from PostgreSQL"], faults: 4 },
    ],
    ["does not deduplicate", "an event has several executions", { store: "sqlite", kinds: ["kill -9 a node"] }],
    [
      "does not fence",
      "an execution went on from two different results of one task",
      { store: "postgres", kinds: ["freeze a node until its work is taken over"] },
    ],
  ];

  it.for(catches)("catches a build that %s", { timeout: LIMIT_MS }, async ([sabotage, breach, how], { expect }) => {
    await using build = await buildService(SABOTAGES[sabotage]);
    const sources: RunOptions["sources"] = ["webhooks"];
    const result = await runFaults({ cli: build.cli, events: 2000, seed: 1, sources, patienceMs: 3000, ...how });
    await rm(result.folder, { recursive: true, force: true });

    expect(result.findings.map((finding) => finding.breach)).toContain(breach);
  });
});
