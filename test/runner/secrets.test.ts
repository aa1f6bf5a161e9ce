import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createVaults } from "../../src/app/vault.ts";
import { parseJson, toJson } from "../../src/model/json.ts";
import { createMasker } from "../../src/model/masking.ts";
import { openEntry, sealEntry } from "../../src/store/sealed-entries.ts";
import { manualClock } from "../support/clock.ts";
import { startServed } from "../support/http.ts";
import { probe } from "../support/probe.ts";
import { startService, type TestService } from "../support/service.ts";

const SECRET = "correct-horse-battery";
const returning = (format: string) => ({ id: "echo", type: "core.debug.Return", format });
const nap = { id: "nap", type: "core.flow.Sleep", duration: "PT1M" };
const using = (value: string) => [
  { id: "use", type: "test.Probe", value },
  { id: "say", type: "core.log.Log", message: value },
];

function filesWithSecret({ settings: { data } }: TestService) {
  const files = readdirSync(data, { withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map(({ name }) => name).filter((name) => readFileSync(join(data, name)).includes(SECRET));
}

async function napping(service: TestService, id: string) {
  await expect.poll(async () => (await service.execution(id)).task("nap")?.state).toBe("RUNNING");
  await service.idle();
}

describe("a secret that a task repeats", () => {
  const child = {
    id: "child",
    tasks: [returning("{{ secret('TOKEN') | lower }}")],
    outputs: [{ id: "token", type: "SECRET", value: "{{ outputs.echo.value }}" }],
  };
  const call = { id: "call", type: "core.flow.Subflow", namespace: "test", flowId: "child" };
  const each = { id: "each", type: "core.flow.ForEach", values: ["{{ inputs.token }}"] };

  it.each([
    [
      "from secret()",
      SECRET,
      { tasks: [returning("{{ secret('TOKEN') }}"), nap, ...using("{{ outputs.echo.value }}")] },
    ],
    ["from a subflow", SECRET.toUpperCase(), { tasks: [call, nap, ...using("{{ outputs.call.outputs.token }}")] }],
    [
      "from an input, as a loop's item",
      SECRET.toUpperCase(),
      {
        inputs: [{ id: "token", type: "SECRET", defaults: "{{ secret('TOKEN') | lower }}" }],
        tasks: [
          {
            ...each,
            tasks: [returning("{{ taskrun.value }}"), nap, ...using("{{ outputs.echo[taskrun.value].value }}")],
          },
        ],
      },
    ],
  ])("%s never reaches the disk, and is still there after a restart", async (_, TRIPLINE_SECRET_TOKEN, flow) => {
    const clock = manualClock();
    const { plugin, values } = probe();
    await using service = await startService({ clock, plugins: [plugin], env: { TRIPLINE_SECRET_TOKEN } });
    await service.deploy(child, flow);
    const id = await service.begin();
    await napping(service, id);

    await service.restart();
    clock.advance("PT1M");

    expect(await service.finished(id)).toMatchObject({ state: "SUCCESS", messages: ["******"] });
    expect(values()).toEqual([SECRET]);
    expect(filesWithSecret(service)).toEqual([]);
  });

  it("is not handed to a flow that this one triggers", async () => {
    await using service = await startService();
    const inputs = { heard: "{{ outputs.echo.value }}" };
    await service.deploy(
      { inputs: [{ id: "token", type: "SECRET" }], tasks: [returning("is {{ inputs.token }}")] },
      {
        id: "next",
        inputs: [{ id: "heard", type: "STRING" }],
        triggers: [
          { id: "after", type: "core.trigger.Flow", dependsOn: [{ flowId: "flow", namespace: "test" }], inputs },
        ],
      },
    );
    await service.idle();
    await service.run({ token: SECRET });

    await expect.poll(() => service.states("test/next")).toEqual(["SUCCESS"]);
    expect(filesWithSecret(service)).toEqual([]);
  });

  it("holds its execution back while the key is another, but does not keep it from being killed", async () => {
    const clock = manualClock();
    const { plugin, values } = probe();
    const env = { TRIPLINE_SECRET_TOKEN: SECRET, TRIPLINE_ENCRYPTION_KEY: "first" };
    await using service = await startService({ clock, plugins: [plugin], env });
    await service.deploy({ tasks: [returning("{{ secret('TOKEN') }}"), nap, ...using("{{ outputs.echo.value }}")] });
    const id = await service.begin();
    await napping(service, id);

    env.TRIPLINE_ENCRYPTION_KEY = "second";
    await service.restart();
    clock.advance("PT1M");
    await expect.poll(() => service.complaints).toMatchObject([{ err: { code: "secret.cannot-decrypt" } }]);
    await service.kill(id);

    expect((await service.finished(id)).state).toBe("KILLED");
    expect(values()).toEqual([]);
  });

  it("comes back exactly from its sealed entry, wherever in the outputs it is", async () => {
    const masker = createMasker();
    masker.remember(SECRET);
    const vault = createVaults({ data: "" }, { TRIPLINE_ENCRYPTION_KEY: "key" })("test/flow");
    const text = fc.array(fc.oneof(fc.string(), fc.constant(SECRET))).map((parts) => parts.join(""));
    const outputs = fc.dictionary(text, fc.oneof(text, fc.array(text), fc.integer()), { maxKeys: 3 });

    const roundTrip = fc.property(outputs, (outputs) => {
      const stored = toJson(sealEntry({ outputs }, masker, vault));
      const loaded = parseJson(stored) as object;
      openEntry(loaded, vault);
      expect(stored).not.toContain(SECRET);
      expect(toJson(loaded)).toBe(toJson({ outputs }));
    });
    await fc.assert(roundTrip, { seed: 7 });
  });
});

describe("a SECRET that is given on resume", () => {
  it("reaches later tasks, but neither the log, the API nor the disk", async () => {
    const clock = manualClock();
    const { plugin, values } = probe();
    await using service = await startServed({ clock, plugins: [plugin] });
    const hold = { id: "hold", type: "core.flow.Pause", onResume: [{ id: "token", type: "SECRET" }] };
    await service.deploy({ tasks: [hold, nap, ...using("{{ outputs.hold.onResume.token }}")] });
    const id = await service.begin();
    await expect.poll(() => service.states()).toEqual(["PAUSED"]);

    await service.api.ok(`POST /executions/${id}/resume`, { json: { token: SECRET } });
    await napping(service, id);
    clock.advance("PT1M");

    expect((await service.finished(id)).messages).toEqual(["******"]);
    expect(values()).toEqual([SECRET]);
    expect((await service.api.ok(`GET /executions/${id}`)).taskRunList[0].outputs.onResume).toEqual({
      token: "******",
    });
    expect(filesWithSecret(service)).toEqual([]);
  });
});
