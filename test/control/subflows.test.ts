import { describe, expect, it } from "vitest";
import { manualClock } from "../support/clock.ts";
import { probe } from "../support/probe.ts";
import { startService, stores } from "../support/service.ts";

const call = (flowId: string, keys = {}) => ({
  id: "call",
  type: "core.flow.Subflow",
  namespace: "test",
  flowId,
  ...keys,
});
const say = (message: string) => ({ id: "say", type: "core.log.Log", message });
const sleep = (duration: string) => ({ id: "nap", type: "core.flow.Sleep", duration });
const write = (content: string) => ({ id: "write", type: "core.storage.Write", content });

describe.each(stores)("subflows on $name", (store) => {
  it("take inputs and files, give outputs and files back, and need no second worker", async () => {
    await using service = await startService({ store, settings: { workers: 1 } });
    await service.deploy(
      {
        id: "child",
        inputs: [{ id: "file", type: "FILE" }],
        tasks: [write("{{ read(inputs.file) }} and {{ trigger.flowId }}'s {{ labels.team }}")],
        outputs: [{ id: "result", type: "FILE", value: "{{ outputs.write.uri }}" }],
      },
      {
        labels: { team: "child" },
        tasks: [
          write("parent"),
          call("child", { inputs: { file: "{{ outputs.write.uri }}" }, inheritLabels: true }),
          say("{{ read(outputs.call.outputs.result) }}"),
        ],
      },
    );

    expect(await service.run()).toMatchObject({ state: "SUCCESS", messages: ["parent and flow's child"] });
  });

  it("get no file that their parent may not read", async () => {
    await using service = await startService({ store });
    await service.deploy(
      { id: "owner", tasks: [write("private")] },
      { id: "child", inputs: [{ id: "uri", type: "STRING" }], tasks: [say("{{ read(inputs.uri) }}")] },
      { inputs: [{ id: "uri", type: "STRING" }], tasks: [call("child", { inputs: { uri: "{{ inputs.uri }}" } })] },
    );
    const uri = (await service.run(undefined, "test/owner")).task("write")?.outputs?.uri;

    const child = (await service.run({ uri })).task("call")?.outputs?.executionId;

    expect((await service.execution(child as string)).messages).toEqual([
      expect.stringContaining("is not a file of this execution"),
    ]);
  });

  it.each([
    [{}, "FAILED"],
    [{ transmitFailed: false }, "SUCCESS"],
    [{ wait: false }, "SUCCESS"],
  ])("that fail leave a parent with %o as %s", async (keys, state) => {
    await using service = await startService({ store });
    await service.deploy(
      { id: "child", tasks: [{ id: "boom", type: "core.execution.Fail" }] },
      { tasks: [call("child", keys)] },
    );

    expect((await service.run()).state).toBe(state);
    await expect.poll(() => service.states("test/child")).toEqual(["FAILED"]);
  });

  it("start once through a restart, and are killed with their parent", async () => {
    const { plugin, calls } = probe();
    await using service = await startService({ store, plugins: [plugin] });
    await service.deploy(
      { id: "child", tasks: [{ id: "work", type: "test.Probe", hold: true }] },
      { tasks: [call("child")] },
    );
    const id = await service.begin();
    await expect.poll(() => calls.length).toBe(1);

    await service.restart();
    await expect.poll(() => calls.length).toBe(2);
    await service.kill(id);

    await expect.poll(() => service.states()).toEqual(["KILLED", "KILLED"]);
  });

  it("are killed when their task times out, though the parent goes on", async () => {
    const clock = manualClock();
    await using service = await startService({ store, clock });
    await service.deploy(
      { id: "child", tasks: [sleep("PT1H")] },
      { tasks: [call("child", { timeout: "PT1M", allowFailure: true })] },
    );
    await service.begin();
    await service.idle();

    clock.advance("PT1M");

    await expect.poll(() => service.states()).toEqual(["WARNING", "KILLED"]);
  });

  it("are killed with their parent after a retry has made them a new execution", async () => {
    await using service = await startService({ store });
    const retry = { type: "constant", interval: "PT1H", behavior: "CREATE_NEW_EXECUTION" };
    await service.deploy(
      { id: "child", retry, tasks: [{ id: "boom", type: "core.execution.Fail" }] },
      { tasks: [call("child")] },
    );
    const id = await service.begin();
    await expect.poll(() => service.states("test/child")).toEqual(["RETRIED", "CREATED"]);

    await service.kill(id);

    await expect.poll(() => service.states()).toEqual(["KILLED", "RETRIED", "KILLED"]);
  });

  it("keep their SECRET outputs out of the log of a parent that has waited since", async () => {
    const clock = manualClock();
    await using service = await startService({ store, clock, env: { TRIPLINE_ENCRYPTION_KEY: "k".repeat(32) } });
    await service.deploy(
      { id: "child", outputs: [{ id: "token", type: "SECRET", value: "open-sesame" }] },
      { tasks: [call("child"), sleep("PT1M"), say("Token {{ outputs.call.outputs.token }}")] },
    );
    const id = await service.begin();
    await expect.poll(async () => (await service.execution(id)).task("nap")?.state).toBe("RUNNING");
    await service.idle();

    clock.advance("PT1M");

    expect((await service.finished(id)).messages).toEqual(["Token ******"]);
  });

  it("fail instead of waiting for a gate that their own ancestor holds", async () => {
    await using service = await startService({ store });
    await service.deploy(
      { id: "middle", tasks: [call("flow")] },
      { concurrency: { limit: 1 }, tasks: [call("middle")] },
    );

    expect((await service.run()).state).toBe("FAILED");
    expect(await service.states()).toEqual(["FAILED", "FAILED", "FAILED"]);
  });

  it("run once for each batch of a file's lines", async () => {
    await using service = await startService({ store });
    const batches = { type: "core.flow.ForEachItem", items: "{{ outputs.write.uri }}", batch: { rows: 2 } };
    await service.deploy(
      {
        id: "child",
        inputs: [{ id: "file", type: "FILE" }],
        outputs: [{ id: "text", type: "STRING", value: "{{ read(inputs.file) }}" }],
      },
      {
        tasks: [
          write("\r\na\r\nb\n\n \nc"),
          call("child", { ...batches, inputs: { file: "{{ taskrun.items }}" } }),
          say("{{ outputs.call.iterations }} {{ fromIon(read(outputs.call.subflowOutputs), allRows=true) }}"),
        ],
      },
    );

    expect((await service.run()).messages).toEqual(['{"SUCCESS":2} [{"text":"a\\nb\\n"},{"text":"c\\n"}]']);
  });

  it("give the outputs of their batches under Kestra's three names, with no SECRET in the clear", async () => {
    const clock = manualClock();
    await using service = await startService({ store, clock });
    const message = [
      "{{ read(read(outputs.call_split.splits) | split('\\n') | last) | trim }}",
      "{{ outputs.call_items.numberOfBatches }}",
      "{{ read(outputs.call_merge.subflowOutputs) contains 'token' }}",
      "{{ read(outputs.call_merge.subflowOutputs) contains 'sesame' }}",
    ];
    const batches = call("child", { type: "core.flow.ForEachItem", items: "{{ outputs.write.uri }}" });
    await service.deploy(
      { id: "child", outputs: [{ id: "token", type: "SECRET", value: "open-sesame" }] },
      { tasks: [write("a\nb"), batches, sleep("PT1M"), say(message.join(" "))] },
    );
    const id = await service.begin();
    await expect.poll(async () => (await service.execution(id)).task("nap")?.state).toBe("RUNNING");
    await service.idle();
    clock.advance("PT1M");

    expect((await service.finished(id)).messages).toEqual(["b 2 true false"]);
    expect(service.service.flows.problems().flatMap(({ problems }) => problems)).toEqual([]);
  });
});
