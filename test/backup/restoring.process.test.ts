import { randomBytes, randomUUID } from "node:crypto";
import { readFile, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { S3 } from "@aws-sdk/client-s3";
import { describe, expect, it } from "vitest";
import { pauseTrigger, resumeTrigger } from "../../src/intake/trigger-jobs.ts";
import { tables } from "../../src/store/tables.ts";
import { spawnServe } from "../support/cli.ts";
import { manualClock } from "../support/clock.ts";
import { shared } from "../support/run/shared.ts";
import { scratchFolder } from "../support/scratch.ts";
import { lacks } from "../support/servers/lacks.ts";
import { startService, stores, type TestService } from "../support/service.ts";
import { postgres, sqlite } from "../support/stores.ts";
import { HOOK, hookPath, keepDoing, writeFlows } from "../support/traffic.ts";
import { backUp, emptyPlace, flagsOf, restore } from "./support.ts";

const HOUR = 3_600_000;
const moves = stores.flatMap((from) => stores.map((to) => ({ from, to })));

async function contentsOf(service: TestService, except: string[]) {
  const contents: Record<string, unknown[]> = {};
  for (const { name, key } of tables.filter((table) => !except.includes(table.name))) {
    contents[name] = await service.query(`SELECT * FROM ${name} ORDER BY ${key.join(", ")}`);
  }
  return contents;
}

describe.each(moves)("a backup of $from.name restored to $to.name", ({ from, to }) => {
  it("keeps history, seen files and windows, and fires on resume only what it said it would", async () => {
    const inbox = scratchFolder();
    const drop = async (name: string) => {
      await writeFile(join(inbox, name), name);
      await utimes(join(inbox, name), 1, 1);
    };
    await drop("old.csv");
    // One window has ended by the backup, and two more by the restore.
    const backupTime = Date.now() - 48 * HOUR;
    const clock = manualClock(new Date(backupTime).toISOString());
    const startTime = new Date(Math.floor((backupTime - 47 * HOUR) / 1000) * 1000).toISOString();
    await using old = await startService({ store: from, clock });
    await old.deploy(
      { id: "files", triggers: [{ id: "t", type: "fs.local.Trigger", from: inbox, settle: "PT0S" }] },
      { id: "days", triggers: [{ id: "t", type: "core.trigger.TumblingWindow", size: "PT24H", startTime }] },
      { id: "hooks", triggers: [{ ...HOOK, id: "t" }] },
    );
    const hook = { flow: "test/hooks", key: HOOK.key };
    const first = await old.push("NUL \0, \x01 and 🚚", { ...hook, headers: { "idempotency-key": "1" } });
    await old.service.store.commitAll(pauseTrigger({ flow: hook.flow, triggerId: "t" }, "For repairs."));
    await old.push("held", hook);
    await expect.poll(() => old.states()).toEqual(["SUCCESS", "SUCCESS", "SUCCESS"]);
    await old.idle();

    const place = await emptyPlace(to);
    const report = (await restore(await backUp(old.settings), place, ["--json"])).json();
    expect(report).toMatchObject({ executions: 3, events: 4, unfinished: 0 });
    expect(report.triggers).toEqual([
      { trigger: "test/days/t", wouldFire: "2 windows", pausedBefore: null },
      {
        trigger: "test/files/t",
        wouldFire: expect.stringMatching(/^whatever is new at its source since about \d{4}-.*T\d\d:\d\dZ$/),
        pausedBefore: null,
      },
      { trigger: "test/hooks/t", wouldFire: "1 held event", pausedBefore: "For repairs." },
    ]);

    await drop("new.csv");
    await using restored = await startService({ settings: { ...place, flows: old.settings.flows } });
    await restored.idle();
    const live = ["jobs", "nodes", "triggers", "flow_views", "facts"];
    expect(await contentsOf(restored, live)).toEqual(await contentsOf(old, live));

    const flows = ["test/days", "test/files", "test/hooks"];
    await restored.service.store.commitAll(flows.flatMap((flow) => resumeTrigger({ flow, triggerId: "t" })));
    const counts = () => Promise.all(flows.map(async (flow) => (await restored.executions(flow)).length));
    await expect.poll(counts).toEqual([3, 2, 2]);
    const again = await restored.push("", { ...hook, headers: { "idempotency-key": "1" } });
    expect(again.json().id).toBe(first.json().id);
    await restored.idle();
    expect(await counts()).toEqual([3, 2, 2]);
  });
});

describe.each(stores)("a backup of $name", (store) => {
  it("refuses no event, and restores to a state in which every execution finishes", async () => {
    const cwd = scratchFolder();
    const tasks = [
      { id: "write", type: "core.storage.Write", content: "{{ trigger.body.n }}" },
      { id: "script", type: "scripts.shell.Commands", commands: ["sleep 0.3"] },
      { id: "read", type: "core.debug.Return", format: "{{ read(outputs.write.uri) }}" },
    ];
    await writeFlows(cwd, [{ id: "load", concurrency: { limit: 8 }, triggers: [HOOK], tasks }]);
    const source = await emptyPlace(store);
    const { api, stop } = await spawnServe(flagsOf(source), { cwd, env: { TRIPLINE_TOKEN: randomUUID() } });
    const accepted: string[] = [];
    const send = async (n: number) => accepted.push((await api.ok(`POST ${hookPath("load")}`, { json: { n } })).id);
    const load = keepDoing(send, { lanes: 2, restMs: 50 });
    await expect.poll(() => accepted.length).toBeGreaterThan(15);
    const before = [...accepted];
    const file = await backUp(source);
    expect(await load.stop()).toBe(accepted.length);
    await stop("SIGKILL");

    const place = await emptyPlace(store);
    expect((await restore(file, place, ["--json"])).json().unfinished).toBeGreaterThan(0);
    await using restored = await startService({ settings: { ...place, flows: join(cwd, "flows") } });
    expect(await restored.query("SELECT id FROM jobs WHERE crashes > 0")).toEqual([]);
    await expect.poll(async () => new Set(await restored.states())).toEqual(new Set(["SUCCESS"]));
    const executions = await restored.executions();
    expect(executions.map(({ id }) => id)).toEqual(expect.arrayContaining(before));
    expect(executions).toHaveLength((await restored.events()).length);
    expect(await restored.query("SELECT * FROM gates")).toEqual([]);
  });

  it("carries rows that fill many pages", async () => {
    await using old = await startService({ store });
    await old.deploy({ triggers: [HOOK] });
    const bodies = Array.from({ length: 5 }, () => randomBytes(600_000).toString("hex"));
    for (const body of bodies) await old.push(body, { key: HOOK.key });

    const place = await emptyPlace(store);
    await restore(await backUp(old.settings), place);
    await using restored = await startService({ settings: place });
    expect(await restored.events()).toEqual(await old.events());
  });
});

it("counts the missed times of a schedule by recoverMissedSchedules", async () => {
  await using old = await startService({ clock: manualClock(new Date(Date.now() - 72 * HOUR).toISOString()) });
  const cron = `0 ${(new Date().getUTCHours() + 12) % 24} * * *`;
  const triggers = ["ALL", "LAST", "NONE"].map((id) => ({
    id,
    type: "core.trigger.Schedule",
    cron,
    recoverMissedSchedules: id,
  }));
  await old.deploy({ triggers });
  await old.idle();

  const { stdout } = await restore(await backUp(old.settings), await emptyPlace(sqlite));
  expect(stdout).toMatch(/flow\/ALL +3 missed times\n.*flow\/LAST +1 missed time\n.*flow\/NONE +nothing/);
});

it("brings back people, flows made through the API, the token and the key to SECRET inputs", async () => {
  const old = await spawnServe();
  const flow = `{ id: made, namespace: test, inputs: [{ id: pin, type: SECRET }],
    tasks: [{ id: size, type: core.debug.Return, format: "{{ inputs.pin | length }}" }] }`;
  await old.api.ok("POST /flows", { body: flow });
  await old.api.ok("POST /users", { json: { name: "ada", password: "a long enough password", role: "viewer" } });
  const { id } = await old.api.ok("POST /executions/test/made?wait=true", { json: { pin: "12345" } });
  const file = await backUp({ data: old.data, database: undefined, storage: undefined });
  expect((await stat(file)).mode & 0o777).toBe(0o600);

  const place = await emptyPlace(sqlite);
  const otherKey = await restore(file, place, [], { TRIPLINE_ENCRYPTION_KEY: "another" });
  expect(otherKey.stderr).toContain("not the key of this backup");
  await restore(file, place);
  const { api } = await spawnServe(flagsOf(place));
  expect(api.token).toBe(old.api.token);
  expect(JSON.stringify(await api.ok("GET /users"))).toContain("ada");
  const replay = await api.ok(`POST /executions/${id}/replay`);
  const output = async () => (await api.ok(`GET /executions/${replay.id}`)).taskRunList?.[0]?.outputs?.value;
  await expect.poll(output).toBe("5");
});

it.skipIf(await lacks("postgres"))("hands over the key on a move, and leaves the data folder's own alone", async () => {
  await using old = await startService();
  const file = await backUp(old.settings, { TRIPLINE_ENCRYPTION_KEY: "the backup's" });
  const place = { ...(await emptyPlace(postgres)), data: scratchFolder() };
  await writeFile(join(place.data, "encryption.key"), "the folder's");

  const { keyToSet } = (await restore(file, place, ["--json"])).json();
  expect(await readFile(keyToSet, "utf8")).toBe("the backup's\n");
  expect(await readFile(join(place.data, "encryption.key"), "utf8")).toBe("the folder's");
});

it.skipIf(await lacks("postgres"))("brings along a key that was the nodes' token", async () => {
  await using old = await startService({ store: postgres, settings: { token: "the nodes' token" } });
  await old.deploy({ inputs: [{ id: "pin", type: "SECRET" }] });
  const { inputs } = await old.run({ pin: "12345" });
  await writeFile(join(old.settings.data, "encryption.key"), "left from before the move");
  const env = { TRIPLINE_TOKEN: "the nodes' token" };
  const file = await backUp(old.settings, env);

  const place = await emptyPlace(sqlite);
  await restore(file, place);
  await using restored = await startService({ settings: place });
  expect(restored.service.surroundings.vault("test/flow").open(inputs.pin)).toBe("12345");
  expect((await restore(file, await emptyPlace(postgres), ["--json"], env)).json().keyToSet).toBeUndefined();
});

it.each(stores)("inherits the storage of the store that it replaces on $name, and no other's", async (store) => {
  await using old = await startService();
  const file = await backUp(old.settings);
  await using replaced = await startService({ store, settings: { storage: scratchFolder() } });
  await using other = await startService({ settings: { storage: scratchFolder() } });
  await replaced.stop();

  await restore(file, replaced.settings, ["--force"]);
  await replaced.start();
  await replaced.stop();

  replaced.settings.storage = other.settings.storage;
  await restore(file, replaced.settings, ["--force"]);
  await expect(replaced.start()).rejects.toMatchObject({ code: "storage.in-use" });
});

describe.skipIf(await lacks("minio"))("files", () => {
  it("go from a folder to a bucket and back, whatever their size and name", async () => {
    const files = {
      "executions/00000/00000a/empty": Buffer.alloc(0),
      "executions/00000/00000a/.hidden/résumé 1.txt": Buffer.from("small"),
      [`events/00000/00000b/${"long".repeat(50)}`]: randomBytes(3_000_000),
    };
    const clock = manualClock("1970-01-02T00:00:00Z");
    await using old = await startService({ clock, settings: { storage: scratchFolder() } });
    for (const [key, bytes] of Object.entries(files)) await old.service.storage.write(key, bytes);

    const { endpoint, region, credentials } = await shared("minio");
    const Bucket = randomUUID();
    await new S3({ endpoint, region, credentials, forcePathStyle: true }).createBucket({ Bucket });
    const env = {
      AWS_ENDPOINT_URL: endpoint,
      AWS_REGION: region,
      AWS_ACCESS_KEY_ID: credentials.accessKeyId,
      AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
    };
    const inBucket = { ...(await emptyPlace(sqlite)), storage: `s3://${Bucket}/tripline` };
    // Neither backup is told of --storage.
    await restore(await backUp({ ...old.settings, storage: undefined }), inBucket, [], env);
    const place = await emptyPlace(sqlite);
    await restore(await backUp({ ...inBucket, storage: undefined }, env), place);

    for (const [key, bytes] of Object.entries(files)) {
      expect(await readFile(join(place.data, "files", key)).then((found) => found.equals(bytes))).toBe(true);
    }
  });
});
