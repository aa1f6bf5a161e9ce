import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { selectionOf } from "../../src/connectors/object-store/selection.ts";
import { startFactory } from "../data-factory/stand-in.ts";
import { manualClock } from "../support/clock.ts";
import { scratchFolder } from "../support/scratch.ts";
import { startService } from "../support/service.ts";
import { adf, CUT_OVER, folderWith, pipeline, schedule, trigger, tumbling } from "./support.ts";

const env = {
  ENV_AZURE_SUBSCRIPTION_ID: "sub",
  ENV_ADF_RESOURCE_GROUP: "data",
  ENV_ADF_FACTORY: "shop",
  ENV_AZURE_TENANT_ID: "tenant",
  ENV_AZURE_CLIENT_ID: "application",
  TRIPLINE_SECRET_AZURE_CLIENT_SECRET: "unused-secret",
  TRIPLINE_SECRET_ORDERS_HOOK: "key",
};

async function serve(files: Record<string, unknown>) {
  const factory = await startFactory();
  const clock = manualClock(CUT_OVER);
  const service = await startService({ clock, env });
  for (const flow of Object.values(adf(files).written)) {
    Object.assign(flow.pluginDefaults[0].values, factory.connection);
    await service.deploy(stringify(flow));
  }
  await service.idle();
  const runs = () => factory.starts.map(({ url, body }) => [url.split("/").at(-2), JSON.parse(body)]);
  return Object.assign(service, { clock, runs });
}

const dependsOn = (referenceName: string, range: object = {}) => ({
  dependsOn: [{ type: "TumblingWindowTriggerDependencyReference", referenceTrigger: { referenceName }, ...range }],
});

describe("an imported trigger", () => {
  it("starts all its pipelines at the scheduled time, which they get in UTC", async () => {
    const pipelines = [pipeline("first", { at: "@trigger().scheduledTime" }), pipeline("second", { n: 7, ok: [true] })];
    const recurrence = { startTime: "2029-06-01T00:00:00", timeZone: "Romance Standard Time", schedule: { hours: 10 } };
    await using service = await serve({ "a.json": schedule("Nightly load", recurrence, { pipelines }) });

    service.clock.advance("PT30M");

    await expect.poll(() => service.states()).toEqual(["SUCCESS"]);
    expect(service.runs().sort()).toEqual([
      ["first", { at: "2030-01-01T09:00:00Z" }],
      ["second", { n: 7, ok: [true] }],
    ]);
  });

  it("runs only the windows that Data Factory had not, each after its dependency", async () => {
    const bounds = { from: "@trigger().outputs.windowStartTime" };
    await using service = await serve({
      "a.json": tumbling("Extract", { delay: "00:45:00" }, { pipeline: pipeline("extract", bounds) }),
      "b.json": tumbling("Load", dependsOn("EXTRACT"), { pipeline: pipeline("load", bounds) }),
    });
    expect(service.runs()).toEqual([]);

    service.clock.advance("PT15M");
    await expect.poll(() => service.states()).toEqual(["SUCCESS"]);
    service.clock.advance("PT1H");

    await expect.poll(service.runs).toEqual([
      ["extract", { from: "2030-01-01T07:00:00Z" }],
      ["extract", { from: "2030-01-01T08:00:00Z" }],
      ["load", { from: "2030-01-01T08:00:00Z" }],
    ]);
  });

  it("filters custom events, and hands their data to the pipeline", async () => {
    const filters = {
      events: ["Order.Placed"],
      subjectBeginsWith: "{{eu}}/",
      subjectEndsWith: "",
      advancedFilters: [{ key: "data.total", operatorType: "NumberGreaterThan", value: "10" }],
    };
    const pipelines = [
      pipeline("ship", { total: "@triggerBody().event.data.total", kind: "@triggerbody().event.eventtype" }),
    ];
    await using service = await serve({ "a.json": trigger("orders", "CustomEventsTrigger", filters, { pipelines }) });
    const event = (id: string, subject: string, total: number) => ({
      id,
      subject,
      eventType: "Order.Placed",
      data: { total },
    });

    await service.push([event("1", "{{eu}}/a", 5), event("2", "us/a", 50), event("3", "{{eu}}/a", 50)], {
      flow: "test/orders",
    });

    await expect.poll(() => service.states()).toEqual(["SUCCESS"]);
    expect(service.runs()).toEqual([["ship", { total: 50, kind: "Order.Placed" }]]);
  });

  it("carries over a window's retries and ranges", () => {
    const self = { type: "SelfDependencyTumblingWindowTriggerReference", offset: "-1.00:00:00", size: "0.00:00:00" };
    const keys = {
      retryPolicy: { count: 2, intervalInSeconds: 90 },
      dependsOn: [self, ...dependsOn("up", { offset: "-6.00:00:00", size: "24:30:00" }).dependsOn],
    };
    const upstream = tumbling("up", { frequency: "Month", startTime: "2029-12-31T00:00:00Z" });

    const { written, warnings } = adf({ "a.json": tumbling("down", keys), "b.json": upstream });

    expect(written.up.triggers[0].size).toBe("P1M");
    expect(written.down.triggers[0]).toMatchObject({
      retry: { type: "constant", interval: "PT90S", maxAttempts: 3 },
      dependsOn: [
        { self: true, offset: "-P1D" },
        { flowId: "up", triggerId: "window", offset: "-P6D", size: "P1DT30M" },
      ],
    });
    expect(warnings).toEqual(["import.zero-size", "import.before-upstream"]);
  });

  it.each([
    ["stopped", schedule("t", {}, { runtimeState: "Stopped" }), true, []],
    ["of unknown state", schedule("t", {}, { runtimeState: undefined }), true, ["import.no-state"]],
    ["ended", schedule("t", { endTime: "2029-02-01T00:00:00Z" }), false, ["import.ended"]],
    [
      "too short to fire",
      tumbling("t", { endTime: "2029-01-01T00:00:00Z" }),
      true,
      ["import.ended", "import.never-fires"],
    ],
    ["without a pipeline", tumbling("t", {}, { pipeline: {} }), false, ["import.no-pipeline"]],
    [
      "with a parameter that cannot be translated",
      schedule("t", {}, { pipelines: [pipeline("p", { a: "@triggerBody().fileName" })] }),
      true,
      ["import.parameter-left-out"],
    ],
  ])("is imported when it is %s", (_, definition, disabled, warnings) => {
    expect(adf({ "a.json": definition })).toMatchObject({ flows: [{ disabled }], warnings, errors: [] });
  });

  it("keeps a secure parameter out of the flow", () => {
    const pipelines = [pipeline("p", { password: { type: "SecureString", value: "hunter2" } })];
    const { sources, needs } = adf({ "a.json": schedule("t", {}, { pipelines }) });

    expect(sources.t).not.toContain("hunter2");
    expect(needs).toContain("TRIPLINE_SECRET_T_P_PASSWORD");
  });

  it("has one id however its accents are encoded, and its own id in any script", () => {
    const idOf = (name: string) => adf({ "a.json": schedule(name) }).flows[0]?.id;

    expect(["Tägliche Last", "Tägliche Last".normalize("NFD")].map(idOf)).toEqual(["tagliche_last", "tagliche_last"]);
    expect(idOf("毎日")).not.toBe(idOf("毎週"));
  });

  it("lets no name write keys or leave the folder", () => {
    const name = "../x\ndisabled: true\rfinally: []";
    const { flows, written } = adf({ "a.json": schedule(name, {}, { pipelines: [] }) });

    expect(flows[0]?.id).toMatch(/^x_disabled_true_finally_\w{8}$/);
    expect(Object.keys(written[flows[0]?.id ?? ""])).toEqual(["id", "namespace", "triggers", "tasks"]);
  });
});

describe("an imported storage trigger", () => {
  const scope = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Storage/storageAccounts/shop";
  const imported = (blobPathBeginsWith?: string, blobPathEndsWith?: string) => {
    const keys = { scope, events: ["Microsoft.Storage.BlobCreated"], blobPathBeginsWith, blobPathEndsWith };
    const { written, warnings } = adf({ "a.json": trigger("t", "BlobEventsTrigger", keys) });
    return { ...written.t.triggers[0], warnings };
  };

  it.each([
    ["/sales/", undefined, ["a.csv", "in/a.CSV", "in/xa.csv", "inbox/acsv"]],
    ["/sales/blobs/in", ".csv", ["in/a.CSV", "in/xa.csv"]],
    ["/sales/blobs/", "/a.csv", ["a.csv", "in/a.CSV"]],
    [undefined, "/sales/blobs/a.csv", ["a.csv"]],
  ])("from %s to %s selects the same blobs", (start, end, expected) => {
    const keys = imported(start, end);
    const { rejects } = selectionOf(keys);

    expect(keys).toMatchObject({
      endpoint: "https://shop.blob.core.windows.net",
      container: "sales",
      existing: "SKIP",
    });
    expect(["a.csv", "in/a.CSV", "in/xa.csv", "inbox/acsv"].filter((key) => !rejects(key))).toEqual(expected);
  });

  it("warns of a path that matched nothing, and of one that names no container", () => {
    expect(imported("/sales/in/")).toMatchObject({ disabled: true, warnings: ["import.matches-nothing"] });
    expect(imported(undefined, ".csv")).toMatchObject({ warnings: ["import.any-container"] });
  });
});

describe("the files of an import", () => {
  const clean = schedule("nightly", { interval: 2, frequency: "Week", schedule: { weekDays: ["Monday"], hours: [5] } });
  const { properties } = clean;
  const json = JSON.stringify(clean, null, 2);
  const resource = { type: "Microsoft.DataFactory/factories/triggers", apiVersion: "2018-06-01", properties };
  const inFactory = { ...resource, name: "[concat(parameters('factoryName'), '/nightly')]" };

  it.each([
    ["a BOM and CRLF", `\uFEFF${json.replaceAll("\n", "\r\n")}`],
    ["comments and a trailing comma", `// exported\n${json.replace(/\n}$/, ",\n}")}`],
    ["keys in capitals", json.replace(/"\w+":/g, (key) => key.toUpperCase())],
    ["words in lower case", json.replace(/Week"|Monday|Started|ScheduleTrigger/g, (word) => word.toLowerCase())],
    ["numbers in quotes", json.replace(/ (\d)(,?)$/gm, ' "$1"$2')],
    ["PowerShell's wrapping", { properties: { ...properties, name: "nightly" } }],
    ["the Azure CLI's wrapping", properties],
    ["the REST API's list", { value: [{ ...clean, type: resource.type, etag: "1" }] }],
    ["an ARM template", { parameters: { factoryName: { type: "string" } }, resources: [inFactory] }],
    [
      "a nested deployment",
      {
        resources: {
          a: { type: "Microsoft.Resources/deployments", properties: { template: { resources: [inFactory] } } },
        },
      },
    ],
  ])("give the same flow with %s", (_, content) => {
    const { sources } = adf({ "a.json": clean });

    expect(Object.keys(sources)).toEqual(["nightly"]);
    expect(adf({ "nightly.JSON": content }).sources).toEqual(sources);
  });

  it("take a template's values from its parameters file, then its defaults", () => {
    const pipelines = [pipeline("[format('{0}_etl', variables('area'))]", { to: "[parameters('to')]", raw: "[[x]" })];
    const template = {
      parameters: { area: { defaultValue: "dev" }, to: { defaultValue: "@@home" } },
      variables: { area: "[toLower(parameters('area'))]" },
      resources: [
        {
          ...resource,
          type: "Microsoft.Synapse/workspaces/triggers",
          name: "lake/t",
          properties: { ...properties, pipelines },
        },
        { ...resource, name: "lake/unused", condition: "[equals(variables('area'), 'dev')]" },
      ],
    };
    const parameters = join(folderWith({ "p.json": { parameters: { area: { value: "PROD" } } } }), "p.json");

    const { written, warnings, needs } = adf({ "a.json": template }, { parameters });

    expect(Object.keys(written)).toEqual(["t"]);
    expect(written.t.tasks).toMatchObject([{ pipelineName: "prod_etl", parameters: { to: "@home", raw: "[x]" } }]);
    expect(warnings).toEqual(["import.arm-defaults"]);
    expect(needs).toContain("ENV_SYNAPSE_WORKSPACE");
  });

  it.each([
    ["not JSON on line 3", '{\n"name": "x",\n oops }'],
    ["not UTF-8", Buffer.from(`\uFEFF${json}`, "utf16le")],
    ["ChainingTrigger cannot be imported", trigger("t", "ChainingTrigger", {})],
    ['"interval" is "often"', schedule("t", { interval: "often" })],
    ["not a time zone", schedule("t", { timeZone: "Mars" })],
    ["wait for itself", tumbling("t", { dependsOn: [{ type: "SelfDependency", offset: "-00:10:00" }] })],
    ['parameter "name" has no value', { ...resource, name: "[concat('shop/', parameters('name'))]" }],
    ['would be "nightly"', schedule("NIGHTLY")],
  ])("are reported with their cause (%s), while the rest is imported", (cause, content) => {
    const { flows, errors } = adf({ "a.json": clean, "z.json": content });

    expect(flows).toMatchObject([{ id: "nightly" }]);
    expect(errors).toMatchObject([
      { at: { file: expect.stringMatching(/z\.json$/) }, problem: expect.stringContaining(cause) },
    ]);
  });

  it("are refused when their windows wait for each other", () => {
    const { flows, errors } = adf({ "a.json": tumbling("a", dependsOn("b")), "b.json": tumbling("b", dependsOn("a")) });

    expect(flows).toEqual([]);
    expect(errors).toMatchObject([{ code: "window.cycle" }, { code: "window.cycle" }]);
  });

  it("are passed over when they hold something else", () => {
    const others = { "pipeline/p.json": { name: "p", properties: { activities: [] } }, "README.md": "# Factory" };

    expect(adf({ "trigger/a.json": clean, ...others })).toMatchObject({
      flows: [{}],
      problems: [],
      passedOver: { length: 2 },
    });
  });

  it("are not passed over when a trigger's type is misspelt", () => {
    const misspelt = JSON.parse(JSON.stringify(clean).replace("ScheduleTrigger", "ScheduleTriger"));

    expect(adf({ "trigger/a.json": misspelt }).errors).toMatchObject([
      { code: "import.unknown-kind", fix: 'Did you mean "ScheduleTrigger"?' },
    ]);
  });

  it("replace an edited flow only when asked to", () => {
    const out = scratchFolder();
    const file = join(out, "nightly.yaml");
    writeFileSync(file, "edited");

    expect(adf({ "a.json": clean }, { out }).errors).toMatchObject([{ code: "import.file-exists" }]);
    expect(readFileSync(file, "utf8")).toBe("edited");
    expect(adf({ "a.json": clean }, { out, force: true }).written.nightly.id).toBe("nightly");
  });
});
