import { describe, expect, it, vi } from "vitest";
import { replayEvent } from "../../src/intake/starts.ts";
import { pauseTrigger, resumeTrigger } from "../../src/intake/trigger-jobs.ts";
import { requireEvent } from "../../src/operations/find.ts";
import { manualClock } from "../support/clock.ts";
import { probe } from "../support/probe.ts";
import { startService, stores } from "../support/service.ts";

const hook = (keys = {}) => [{ id: "hook", type: "core.trigger.Webhook", key: "key", ...keys }];
const say = (message: string) => [{ id: "say", type: "core.log.Log", message }];
const trigger = { flow: "test/flow", triggerId: "hook" };

describe.each(stores)("events on $name", (store) => {
  it("each count when they have no identity, and once when they share one, also across a restart", async () => {
    await using service = await startService({ store });
    await service.deploy({ triggers: hook() });
    const keyed = () => service.push({}, { headers: { "Idempotency-Key": "order-1" } });

    await Promise.all([service.push({}), service.push({})]);
    const replies = await Promise.all(Array.from({ length: 10 }, keyed));
    await service.restart();
    replies.push(await keyed());

    expect(await service.executions()).toHaveLength(3);
    expect(new Set(replies.map((reply) => `${reply.status} ${reply.json().id}`)).size).toBe(1);
    expect((await service.events()).filter(({ outcome }) => outcome === "DUPLICATE")).toHaveLength(10);
  });

  it("keep long integers exact, in the flow and in a dedupe key", async () => {
    await using service = await startService({ store });
    await service.deploy({
      triggers: hook({ dedupe: { key: "{{ trigger.body.order }}" } }),
      tasks: say("{{ trigger.body.order }}"),
    });

    const seen = [];
    for (const order of ["9007199254740993", "9007199254740992"]) {
      seen.push(...(await service.finished((await service.push(`{"order":${order}}`)).json().id)).messages);
    }

    expect(seen).toEqual(["9007199254740993", "9007199254740992"]);
  });

  it("count again once their dedupe window has passed", async () => {
    const clock = manualClock();
    await using service = await startService({ store, clock });
    await service.deploy({ triggers: hook({ dedupe: { key: "{{ trigger.body.id }}", window: "PT1H" } }) });

    for (const wait of ["PT0S", "PT59M", "PT1M"]) {
      clock.advance(wait);
      await service.push({ id: "a" });
    }
    await service.push({ id: "" });

    expect((await service.events()).map(({ outcome }) => outcome)).toEqual([
      "STARTED",
      "DUPLICATE",
      "STARTED",
      "INVALID",
    ]);
  });

  it("are never rendered as templates, and are stored whole with NUL and half a surrogate pair", async () => {
    await using service = await startService({ store });
    const text = "{{ some.name }} {{ \u0000 \ud800";
    await service.deploy({
      triggers: hook({ dedupe: { key: "{{ trigger.body.text }}" } }),
      tasks: say("{{ trigger.body.text }}"),
    });

    const execution = await service.finished((await service.push({ text })).json().id);

    expect(execution).toMatchObject({ state: "SUCCESS", messages: [text] });
  });

  it("are kept with a reason when filtered, without using up their identity", async () => {
    await using service = await startService({ store });
    await service.deploy({ triggers: hook({ when: "{{ trigger.body.paid }}" }) });
    const headers = { "idempotency-key": "same" };

    expect((await service.push({ paid: false }, { headers })).status).toBe(204);
    expect((await service.push({ paid: true }, { headers })).status).toBe(200);

    expect(await service.events()).toMatchObject([
      { outcome: "FILTERED", reason: expect.stringContaining("trigger.body.paid") },
      { outcome: "STARTED" },
    ]);
  });

  it("are INVALID when the filter cannot be evaluated, and can be replayed on a fixed flow", async () => {
    await using service = await startService({ store });
    await service.deploy({ triggers: hook({ when: "{{ trigger.body.typo }}" }) });
    const reply = await service.push({ name: "Kim" });
    expect(reply.status).toBe(422);

    await service.deploy({
      inputs: [{ id: "name", type: "STRING" }],
      triggers: hook({ inputs: { name: "{{ trigger.body.name }}" }, labels: { via: "hook" } }),
      tasks: say("{{ inputs.name }} {{ labels.via }}"),
    });
    const event = await requireEvent(service.service, reply.json().eventId);
    const { executionId } = await replayEvent(service.service, event);

    expect(await service.finished(executionId as string)).toMatchObject({ revision: 2, messages: ["Kim hook"] });
    expect(await service.events()).toMatchObject([{ outcome: "STARTED", executionId }]);
  });

  it("are held while their trigger is paused, and start in order on resume", async () => {
    const { plugin, values } = probe();
    await using service = await startService({ store, plugins: [plugin] });
    const tasks = [{ id: "note", type: "test.Probe", value: "{{ trigger.body }}" }];
    await service.deploy({ triggers: hook({ allowConcurrent: false }), tasks });
    await service.service.store.commitAll(pauseTrigger(trigger, "For a test."));

    for (const body of ["one", "two", "three"]) expect((await service.push(body)).status).toBe(202);
    await service.restart();
    expect(await service.executions()).toEqual([]);
    await service.service.store.commitAll(resumeTrigger(trigger));

    await expect.poll(values).toEqual(["one", "two", "three"]);
  });

  it("that were held are started a few megabytes at a time, so that large ones cannot fill the memory", async () => {
    await using service = await startService({ store });
    await service.deploy({ triggers: hook() });
    await service.service.store.commitAll(pauseTrigger(trigger, "For a test."));
    for (let sent = 0; sent < 3; sent++) await service.push("x".repeat(5 * 1024 * 1024));
    const commits = vi.spyOn(service.service.store, "commit");

    await service.service.store.commitAll(resumeTrigger(trigger));

    await expect.poll(() => service.states()).toEqual(["SUCCESS", "SUCCESS", "SUCCESS"]);
    const starts = commits.mock.calls.map(([, options]) => options?.alongside?.filter(({ kind }) => kind === "start"));
    expect(starts.map((together) => together?.length).filter(Boolean)).toEqual([2, 1]);
  });

  it("do not overtake those that their trigger held until a moment ago", async () => {
    await using service = await startService({ store });
    await service.deploy({ triggers: hook() });
    await service.service.store.commitAll(pauseTrigger(trigger, "For a test."));
    await Promise.all(Array.from({ length: 250 }, () => service.push()));

    await service.service.store.commitAll(resumeTrigger(trigger));
    const { eventId } = (await service.push()).json();

    await expect.poll(async () => (await service.executions()).length).toBe(251);
    expect((await service.executions()).at(-1)?.eventId).toBe(eventId);
    expect((await service.push()).json().outcome).toBe("STARTED");
  });

  it("stay in order when they keep coming while the last held ones are started", async () => {
    const { plugin, values } = probe();
    await using service = await startService({ store, plugins: [plugin] });
    const tasks = [{ id: "note", type: "test.Probe", value: "{{ trigger.body }}" }];
    await service.deploy({ triggers: hook({ allowConcurrent: false }), tasks });
    await service.service.store.commitAll(pauseTrigger(trigger, "For a test."));

    let sent = 0;
    await service.push(sent++);
    const sendUntilStarted = async () => {
      while ((await service.push(sent++)).json().outcome === "HELD");
    };
    const senders = Array.from({ length: 3 }, sendUntilStarted);
    await service.service.store.commitAll(resumeTrigger(trigger));
    await Promise.all(senders);

    await expect.poll(async () => values().length).toBe((await service.events()).length);
    expect(values().map(Number)).toEqual(Array.from({ length: sent }, (_, n) => n));
  });

  it("pause their trigger when an execution ends in a stopAfter state", async () => {
    await using service = await startService({ store });
    await service.deploy({
      triggers: hook({ stopAfter: ["FAILED"] }),
      tasks: [{ id: "boom", type: "core.execution.Fail" }],
    });

    await service.finished((await service.push()).json().id);

    expect((await service.push()).json()).toMatchObject({
      outcome: "HELD",
      message: expect.stringContaining("stopAfter"),
    });
  });

  it("are refused for a disabled trigger, a wrong key, or a nearly full disk", async () => {
    await using service = await startService({ store, settings: { diskReserve: Number.MAX_SAFE_INTEGER } });
    await service.deploy({ triggers: [...hook(), ...hook({ id: "off", key: "off", disabled: true })] });

    await expect(service.push("", { key: "off" })).rejects.toMatchObject({ kind: "conflict" });
    await expect(service.push("", { key: "kez" })).rejects.toMatchObject({ kind: "not-found" });
    await expect(service.push()).rejects.toMatchObject({ kind: "unavailable", code: "store.disk-full" });
    expect(await service.events()).toEqual([]);
  });
});
