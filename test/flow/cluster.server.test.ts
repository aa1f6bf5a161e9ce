import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { GRACE_MS } from "../../src/flow/library/publisher.ts";
import { openPostgres } from "../../src/store/postgres/database.ts";
import { manualClock } from "../support/clock.ts";
import { scratchFolder } from "../support/scratch.ts";
import { lacks } from "../support/servers/lacks.ts";
import { postgres } from "../support/stores.ts";
import { flowText, startLibrary, writeFiles } from "./library-support.ts";

const OLD = { "a.yaml": flowText("a", "old") };
const NEW = { "a.yaml": flowText("a", "new"), "b.yaml": flowText("b") };

async function cluster() {
  const { database } = await postgres.create();
  const clock = manualClock();
  async function startNode(files) {
    const folder = writeFiles(scratchFolder(), files);
    return { ...(await startLibrary(await openPostgres(database, scratchFolder()), folder, { clock })), folder };
  }
  return { startNode, clock };
}

/** Lets every node look twice, and gives what each then runs. */
async function settle(...nodes) {
  for (const { library } of [...nodes, ...nodes]) await library.refresh();
  return nodes.map(({ revisions }) => revisions());
}

describe.skipIf(await lacks("postgres"))("the nodes of a cluster", () => {
  it("pick up what another node saves", async () => {
    const { startNode } = await cluster();
    const [first, second] = [await startNode({}), await startNode({})];
    await first.library.save(flowText("a"));
    expect((await second.library.revision("test/a", 1)).id).toBe("a");
    await second.eventually().toEqual({ a: 1 });
    await first.library.remove("test/a");
    await second.eventually().toEqual({});
  });

  it("make one revision when they start together with the same files", async () => {
    const { startNode } = await cluster();
    const nodes = await Promise.all([startNode(NEW), startNode(NEW), startNode(NEW)]);
    expect(await settle(...nodes)).toEqual(Array(3).fill({ a: 1, b: 1 }));
  });

  it("let only one of two saves from the same revision through", async () => {
    const { startNode } = await cluster();
    const nodes = [await startNode({}), await startNode({})];
    await nodes[0].library.save(flowText("a"));
    const saves = nodes.map(({ library }, index) =>
      library.save(flowText("a", `by ${index}`), { expectedRevision: 1 }),
    );
    expect((await Promise.allSettled(saves)).map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  });

  it("neither flap nor remove a flow while one of them is behind, even if it restarts", async () => {
    const { startNode, clock } = await cluster();
    const behind = await startNode(OLD);
    const ahead = await startNode(NEW);
    expect(await settle(behind, ahead)).toEqual(Array(2).fill({ a: 2, b: 1 }));

    await behind.stop();
    const restarted = await startNode(OLD);
    clock.advance(10 * GRACE_MS);
    expect(await settle(restarted, ahead)).toEqual(Array(2).fill({ a: 2, b: 1 }));

    await ahead.stop();
    expect(await settle(restarted)).toEqual([{ a: 2, b: 1 }]);
    const back = await startNode(NEW);
    clock.advance(10 * GRACE_MS);
    expect(await settle(restarted, back)).toEqual(Array(2).fill({ a: 2, b: 1 }));
  });

  it("leave alone what a node added, also after that node is gone", async () => {
    const { startNode, clock } = await cluster();
    const behind = await startNode(OLD);
    await (await startNode(NEW)).stop();
    await settle(behind);
    clock.advance(10 * GRACE_MS);
    expect(await settle(behind)).toEqual([{ a: 2, b: 1 }]);
  });

  it("roll back once the last node with the newer files has been gone a while", async () => {
    const { startNode, clock } = await cluster();
    await (await startNode(OLD)).stop();
    const newer = await startNode(NEW);
    const rolledBack = await startNode(OLD);
    await newer.stop();
    clock.advance(GRACE_MS);
    await rolledBack.eventually().toEqual({ a: 3 });
  });

  it("remove a flow as soon as every folder has lost it", async () => {
    const { startNode } = await cluster();
    const nodes = [await startNode(NEW), await startNode(NEW)];
    rmSync(join(nodes[0].folder, "b.yaml"));
    expect(await settle(...nodes)).toEqual(Array(2).fill({ a: 1, b: 1 }));
    rmSync(join(nodes[1].folder, "b.yaml"));
    expect(await settle(...nodes)).toEqual(Array(2).fill({ a: 1 }));
  });
});
