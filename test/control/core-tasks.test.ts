import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { manualClock } from "../support/clock.ts";
import { startServed } from "../support/http.ts";
import { startService, stores } from "../support/service.ts";

const task = (id: string, type: string, keys = {}) => ({ id, type: `core.${type}`, ...keys });
const say = (message: string | string[], keys = {}) => task("say", "log.Log", { message, ...keys });

describe.each(stores)("core tasks on $name", (store) => {
  it("keep typed values for later executions and the API, until they expire", async () => {
    const clock = manualClock();
    await using service = await startServed({ store, clock });
    await service.deploy(
      {
        id: "writer",
        tasks: [
          task("list", "kv.Set", { key: "list", value: "{{ [1, 9007199254740993] }}" }),
          task("brief", "kv.Set", { key: "brief", value: "41", kvType: "NUMBER", ttl: "PT1M" }),
        ],
      },
      {
        tasks: [
          task("get", "kv.Get", { key: "brief" }),
          task("keys", "kv.GetKeys"),
          say("{{ kv('list')[1] }} {{ (outputs.get.value ?? 0) + 1 }} {{ outputs.keys.keys }}"),
        ],
      },
    );
    await service.run(undefined, "test/writer");

    expect((await service.run()).messages).toEqual(['9007199254740993 42 ["brief","list"]']);
    clock.advance("PT1M");
    await service.api.ok("PUT /namespaces/test/kv/list", { json: { value: ["a", "b"] } });
    expect((await service.run()).messages).toEqual(['b 1 ["list"]']);
    await service.api.ok("DELETE /namespaces/test/kv/list");
    expect((await service.api.ask("GET /namespaces/test/kv/list")).status).toBe(404);
  });

  it("let only one of several executions set a key that may not be overwritten", async () => {
    await using service = await startService({ store });
    await service.deploy(
      { tasks: [task("lock", "kv.Set", { key: "lock", value: "mine", overwrite: false })] },
      { id: "free", tasks: [task("drop", "kv.Delete", { key: "lock" }), task("again", "kv.Delete", { key: "lock" })] },
    );

    const runs = await Promise.all([service.run(), service.run(), service.run()]);

    expect(runs.map(({ state }) => state).sort()).toEqual(["FAILED", "FAILED", "SUCCESS"]);
    const { taskRuns } = await service.run(undefined, "test/free");
    expect(taskRuns.map(({ outputs }) => outputs?.deleted)).toEqual([true, false]);
  });

  it("purge the keys of a namespace and those below it, and no others", async () => {
    await using service = await startService({ store });
    const sets = ["shop", "shop.eu", "shopping"].map((namespace, index) =>
      task(`set${index}`, "kv.Set", { namespace, key: "k", value: 1 }),
    );
    const purge = task("purge", "kv.PurgeKV", { namespaces: ["shop"], expiredOnly: false });
    await service.deploy({ tasks: [...sets, purge, say("{{ outputs.purge.size }} {{ kv('k', 'shopping') }}")] });

    expect((await service.run()).messages).toEqual(["2 1"]);
  });

  it("set labels, output values and name each assertion that fails", async () => {
    await using service = await startService({ store });
    await service.deploy({
      labels: { kept: "yes" },
      tasks: [
        task("values", "output.OutputValues", { values: { sum: "{{ 1 + 1 }}", nested: { plain: 3 } } }),
        task("label", "execution.Labels", { labels: '{"sum": "{{ outputs.values.values.sum }}"}' }),
        task("check", "execution.Assert", {
          conditions: ["{{ labels.sum == '2' }}", "{{ 1 > 2 }}", "{{ labels.ghost }}"],
        }),
      ],
    });

    const execution = await service.run();

    expect(execution.task("values")?.outputs).toEqual({ values: { sum: "2", nested: { plain: 3 } } });
    expect(execution).toMatchObject({ state: "FAILED", labels: { kept: "yes", sum: "2" } });
    expect(execution.messages.map((message) => message.slice(0, 21))).toEqual([
      "Condition 2 does not ",
      "Condition 3 cannot be",
      "2 of 3 conditions fai",
    ]);
  });

  it("split a file in any way without losing or changing a line", async () => {
    await using service = await startService({ store });
    const ways = [{ rows: 3 }, { bytes: "20B" }, { partitions: 4 }];
    await service.deploy({
      inputs: [{ id: "text", type: "STRING" }],
      tasks: [
        task("write", "storage.Write", { content: "{{ inputs.text }}", extension: ".txt" }),
        ...ways.flatMap((way, index) => [
          task(`split${index}`, "storage.Split", { from: "{{ outputs.write.uri }}", ...way }),
          task(`join${index}`, "storage.Concat", { files: `{{ outputs.split${index}.uris }}` }),
        ]),
        task("size", "storage.Size", { uri: "{{ outputs.join0.uri }}" }),
        say(ways.map((_, index) => `{{ read(outputs.join${index}.uri) }}`)),
      ],
    });

    for (const lines of await fc.sample(fc.array(fc.stringMatching(/^[a-zé€,]{1,12}$/), { minLength: 1 }), {
      numRuns: 5,
    })) {
      const text = `${lines.join("\n")}\n`;
      const { messages, task } = await service.run({ text });
      expect(messages.slice(0, 2)).toEqual([text, text]);
      expect(messages[2]?.split("\n").sort()).toEqual(text.split("\n").sort());
      expect(task("size")?.outputs).toEqual({ size: Buffer.byteLength(text) });
    }
  });

  it("purge ended executions and log lines in their range, and leave live ones", async () => {
    await using service = await startService({ store });
    const endDate = "{{ now() }}";
    await service.deploy(
      { id: "old", tasks: [say("detail", { level: "DEBUG" }), { ...say("news"), id: "more" }] },
      { id: "live", tasks: [task("nap", "flow.Sleep", { duration: "P1D" })] },
      { id: "trim", tasks: [task("purge", "log.PurgeLogs", { endDate, logLevels: ["DEBUG"] })] },
      { tasks: [task("purge", "execution.PurgeExecutions", { endDate, namespace: "test" })] },
    );
    const { id } = await service.run(undefined, "test/old");
    await service.begin(undefined, "test/live");

    await service.run(undefined, "test/trim");
    expect((await service.execution(id)).messages).toEqual(["news"]);

    expect((await service.run()).task("purge")?.outputs).toMatchObject({ executionsCount: 2, logsCount: 1 });
    expect((await service.executions()).map(({ flow }) => flow)).toEqual(["test/live", "test/flow"]);
  });
});
