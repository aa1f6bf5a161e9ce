import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { createCatalogue } from "../../src/app/catalogue/index.ts";
import { startService } from "../support/service.ts";

async function problemsOf(trigger: object) {
  await using tripline = await startService();
  const tasks = [{ id: "log", type: "core.log.Log", message: "hello" }];
  const source = stringify({ id: "flow", namespace: "test", tasks, triggers: [{ id: "watch", ...trigger }] });
  return tripline.service.flows.check(source).problems.map(({ severity, problem }) => `${severity}: ${problem}`);
}

const s3 = { type: "aws.s3.Trigger", bucket: "orders" };
const azure = { type: "azure.storage.blob.Trigger", container: "orders" };
const local = { type: "fs.local.Trigger", from: "/in" };
const DATED = "done/{{ now() | date('yyyy-MM-dd') }}";
const eventGrid = { type: "azure.eventgrid.Trigger", key: "key" };

describe("loading a storage trigger", () => {
  it.each([
    [{ ...s3, action: "MOVE" }, "error: MOVE has nowhere"],
    [{ ...s3, moveTo: { key: "done" } }, "warning: .*has no effect"],
    [{ ...s3, prefix: "in/", action: "MOVE", moveTo: { key: "in" } }, "error: .*the folder that is watched"],
    [{ ...s3, prefix: "in/orders_", action: "MOVE", moveTo: { key: "in/" } }, "error: .*the folder that is watched"],
    [{ ...azure, onFailure: { moveTo: { container: "orders" } } }, "error: .*the folder that is watched"],
    [
      { type: "fs.local.Trigger", from: "/in", action: "MOVE", moveTo: { key: "/in/" } },
      "error: .*the folder that is watched",
    ],
    [{ type: "fs.local.Trigger" }, "error: .*from"],
    [{ type: "minio.Trigger", bucket: "orders" }, "error: .*endpoint"],
    [{ ...s3, bucket: "s3://orders/in" }, "error: .*is given an address"],
    [{ ...s3, action: "MOVE", moveTo: { key: "s3://archive/done" } }, "error: .*is given an address"],
    [{ ...s3, prefix: "in/*.csv" }, "warning: .*plain text"],
    [{ ...s3, suffix: "*.csv" }, "warning: .*plain text"],
    [{ ...azure, prefix: "/in/" }, "warning: .*no slash"],
    [{ ...s3, prefix: "in/", glob: "*.csv" }, "warning: .*whole key"],
    [{ ...s3, prefix: "in/", glob: "2030/*.csv" }, "warning: .*whole key"],
    [{ ...s3, action: "MOVE", moveTo: { key: DATED } }, "error: .*would fire again"],
    [{ ...azure, prefix: "done/", onFailure: { moveTo: { name: DATED } } }, "error: .*would fire again"],
    [{ ...local, recursive: true, action: "MOVE", moveTo: { key: `/in/${DATED}` } }, "error: .*would fire again"],
    [
      { ...s3, action: "MOVE", moveTo: { key: "done/{{ trigger.object.key }}" } },
      "warning: .*before there is an event",
    ],
    [{ ...s3, on: ["CREATED"] }, 'error: "on.0." .* cannot be "CREATED"'],
    [{ ...s3, accessKeyId: "{{ secret('KEY') }}" }, 'error: "accessKeyId" is set, but "secretKeyId" is missing'],
    [{ ...s3, type: "minio.Trigger", endpoint: "minio", secretKeyId: "x" }, 'error: .*"accessKeyId" is missing'],
    [{ ...azure, sharedKeyAccountName: "shop" }, 'error: .*"sharedKeyAccountAccessKey" is missing'],
    [{ ...azure, clientId: "app", clientSecret: "x" }, 'error: .*"tenantId" is missing'],
    [{ ...s3, filter: "DIRECTORY", completeWhen: "_SUCCESS" }, "error: DIRECTORY leaves out files"],
    [{ ...s3, poll: false }, "error: .*nothing would ever fire"],
    [{ ...s3, notifications: {} }, "error: .*queueUrl"],
    [{ ...s3, regexp: "*.csv" }, "error: .*missing argument to repetition"],
    [{ ...azure, completeWhen: "out/_SUCCESS" }, "error: .*name alone"],
    [
      { ...eventGrid, advancedFilters: [{ key: "data.n", operatorType: "NumberInRange", values: [1, 5] }] },
      "error: .*pairs",
    ],
    [{ ...eventGrid, advancedFilters: [{ key: "data.n", operatorType: "StringIn" }] }, "error: .*needs text"],
  ])("finds fault with %j", async (trigger, problem) => {
    expect(await problemsOf(trigger)).toEqual([expect.stringMatching(problem)]);
  });

  it.each([
    { ...s3, bucket: "{{ envs.bucket }}", action: "MOVE", moveTo: { key: "{{ envs.folder }}" } },
    { ...s3, action: "MOVE", moveTo: { bucket: "archive" }, on: "create", filter: "FILES", encodingType: "url" },
    { ...azure, connectionString: "{{ secret('AZURE') }}", notifications: { key: "{{ secret('KEY') }}", poll: false } },
    { type: "fs.local.Trigger", from: "/in", regExp: ".*\\.csv", action: "MOVE", moveDirectory: "/done" },
    { ...s3, prefix: "in/", glob: "**/*.csv", action: "MOVE", moveTo: { key: DATED } },
    { ...s3, action: "MOVE", moveTo: { bucket: "archive", key: DATED }, when: "{{ trigger.object.size > 9 }}" },
    { ...local, action: "MOVE", moveTo: { key: `/${DATED}` } },
    { ...s3, accessKeyId: "{{ secret('KEY') }}", secretKeyId: "{{ secret('SECRET') }}", filter: "DIRECTORY" },
    { ...azure, sharedKeyAccountName: "shop", sasToken: "{{ secret('SAS') }}" },
    { type: "minio.Trigger", endpoint: "{{ envs.minio }}", bucket: "orders", action: "{{ envs.action }}" },
  ])("accepts %j", async (trigger) => {
    expect(await problemsOf(trigger)).toEqual([]);
  });
});

describe.each([
  ["accessKeyId", "secretKeyId"],
  ["clientSecret", "tenantId"],
])("%s without %s", (given, missing) => {
  it("is refused at load by every type that takes it", () => {
    const types = [...createCatalogue().values()].filter(({ config }) => given in config.shape);
    const silent = types.filter(({ check }) => {
      const problems: string[] = [];
      check?.({
        config: {},
        given: { [given]: "x", bucket: "{{ b }}" },
        report: ({ problem }) => problems.push(problem),
      });
      return !problems.some((problem) => problem.includes(`"${missing}" is missing`));
    });

    expect(types.length).toBeGreaterThan(8);
    expect(silent.map(({ type }) => type)).toEqual([]);
  });
});
