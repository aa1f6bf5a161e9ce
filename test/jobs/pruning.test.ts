import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { pauseTrigger } from "../../src/intake/trigger-jobs.ts";
import { manualClock } from "../support/clock.ts";
import { scratchFolder } from "../support/scratch.ts";
import { startService, stores } from "../support/service.ts";

const MINUTE = 60_000;
const hook = (keys = {}) => [{ id: "hook", type: "core.trigger.Webhook", key: "key", ...keys }];

describe.each(stores)("retention on $name", (store) => {
  async function start() {
    const clock = manualClock();
    const storage = scratchFolder();
    const service = await startService({ store, clock, settings: { retention: 10 * MINUTE, storage } });
    await service.idle();
    const passMinutes = async (minutes: number) => {
      for (let passed = 0; passed < minutes; passed += 5) {
        clock.advance(5 * MINUTE);
        await service.idle();
      }
    };
    const storedFiles = async () =>
      (await readdir(join(storage, "events"), { recursive: true })).filter((path) => path.endsWith("body"));
    return Object.assign(service, { clock, passMinutes, storedFiles });
  }

  it("removes finished executions with their events, logs, files and identities", async () => {
    await using service = await start();
    await service.deploy({
      triggers: hook({ fetchType: "STORE" }),
      tasks: [{ id: "say", type: "core.log.Log", message: "hi" }],
    });
    await service.finished((await service.push("body", { headers: { "idempotency-key": "1" } })).json().id);

    await service.passMinutes(5);
    expect(await service.storedFiles()).toHaveLength(1);
    await service.passMinutes(10);

    for (const table of ["executions", "events", "logs", "journal", "identities"]) {
      expect(await service.query(`SELECT * FROM ${table}`), table).toEqual([]);
    }
    expect(await service.storedFiles()).toEqual([]);
  });

  it("works off a backlog in one round, past events that have to stay", async () => {
    await using service = await start();
    await service.deploy({ id: "paused", triggers: hook() }, { triggers: hook() });
    await service.service.store.commitAll(pauseTrigger({ flow: "test/paused", triggerId: "hook" }, "For a test."));
    for (const flow of ["test/paused", "test/flow"]) {
      const push = (key: number) => service.push("body", { flow, headers: { "idempotency-key": `${key}` } });
      await Promise.all(Array.from({ length: 600 }, (_, key) => push(key)));
      await service.idle();
    }

    await service.passMinutes(15);

    expect(await service.executions()).toEqual([]);
    expect(await service.events()).toHaveLength(600);
    expect(await service.query("SELECT key FROM identities")).toHaveLength(600);
  });

  it.runIf(store.name === "SQLite")("gives the space of large events back to the disk", async () => {
    await using service = await start();
    await service.deploy({ triggers: hook() });
    for (let sent = 0; sent < 5; sent++) await service.push("x".repeat(10_000_000));
    await service.idle();

    await service.passMinutes(15);
    await service.stop();

    expect((await stat(join(service.settings.data, "tripline.db"))).size).toBeLessThan(3_000_000);
  });

  it("leaves the user's own folders in the storage alone", async () => {
    await using service = await start();
    for (const key of ["events/01/31/body", "events/00001/orders/body"])
      await service.service.storage.write(key, "own");

    await service.passMinutes(15);

    expect(await service.storedFiles()).toHaveLength(2);
  });

  it("keeps what live work, a held event or a dedupe window needs", async () => {
    await using service = await start();
    await service.deploy(
      {
        id: "live",
        triggers: hook({ fetchType: "STORE" }),
        tasks: [{ id: "nap", type: "core.flow.Sleep", duration: "P1D" }],
      },
      { id: "paused", triggers: hook() },
      { id: "deduped", triggers: hook({ dedupe: { key: "{{ trigger.body }}", window: "forever" } }) },
    );
    await service.service.store.commitAll(pauseTrigger({ flow: "test/paused", triggerId: "hook" }, "For a test."));
    for (const id of ["live", "paused", "deduped"]) await service.push("body", { flow: `test/${id}` });
    await service.idle();

    await service.passMinutes(20);

    expect((await service.events()).map(({ flow }) => flow)).toEqual(["test/live", "test/paused"]);
    expect(await service.storedFiles()).toHaveLength(1);
    expect((await service.push("body", { flow: "test/deduped" })).json().outcome).toBe("DUPLICATE");
  });

  it("removes nothing for an hour after the clock leaps forward", async () => {
    await using service = await start();
    await service.deploy({});
    await service.run();

    service.clock.advance("P400D");
    await service.idle();
    await service.passMinutes(55);
    expect(await service.executions()).toHaveLength(1);

    await service.passMinutes(5);
    expect(await service.executions()).toEqual([]);
  });
});
