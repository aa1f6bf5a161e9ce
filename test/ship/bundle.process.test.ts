// Other tests take libraries from node_modules. Users get them from the bundle, where they can break in other ways.
import { randomUUID } from "node:crypto";
import { readdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { SQS } from "@aws-sdk/client-sqs";
import { BlobServiceClient } from "@azure/storage-blob";
import { expect, it } from "vitest";
import { runCli, spawnServe } from "../support/cli.ts";
import { builtCli, shared } from "../support/run/shared.ts";
import { scratchFolder } from "../support/scratch.ts";
import { lacks } from "../support/servers/lacks.ts";
import { run } from "../support/servers/programs.ts";
import { writeFlows } from "../support/traffic.ts";

it("loads every part that is left for its first use", async () => {
  const folder = dirname(await builtCli());
  const parts = (await readdir(folder)).filter((name) => /-\w{8}\.js$/.test(name)).map((name) => join(folder, name));
  const importAll = "for (const part of process.argv.slice(1)) await import(part)";

  expect(parts.length).toBeGreaterThan(20);
  expect((await run(process.execPath, ["--input-type=module", "--eval", importAll, ...parts])).stderr).toBe("");
});

it("has working libraries behind expressions", async () => {
  const calls = [
    "{{ fromIon('{a: 1}').a }}",
    "{{ 'a1b' | replace({'[0-9]+': '-'}, regexp=true) }}",
    "{{ [1, 2] | jq('add') | first }}",
    "{{ isPublicHoliday('2027-12-25', 'DE') }}",
  ];
  expect(await runCli(["eval", calls.join(" ")])).toMatchObject({ stdout: "1 a-b 3 true\n", stderr: "" });
});

it("has a working Azure SDK and a log for terminals", async () => {
  const { connectionString } = await shared("azurite");
  const container = randomUUID();
  await BlobServiceClient.fromConnectionString(connectionString).createContainer(container);
  const cwd = scratchFolder();
  const tasks = [
    { id: "write", type: "core.storage.Write", content: "there and back" },
    { id: "read", type: "core.debug.Return", format: "{{ read(outputs.write.uri) }}" },
  ];
  await writeFlows(cwd, [{ id: "files", tasks }]);
  const env = { AZURE_STORAGE_CONNECTION_STRING: connectionString };
  const { api, output } = await spawnServe(["--storage", `az://${container}`, "--log-format", "pretty"], { cwd, env });

  const { taskRunList } = await api.ok("POST /executions/test/files?wait=true");
  expect(taskRunList[1].outputs.value).toBe("there and back");
  expect(output.stdout).toContain("INFO");
});

it.skipIf(await lacks("moto"))("has a working AWS SDK, which takes a role by a web identity token", async () => {
  const { endpoint, region, credentials } = await shared("moto");
  const sqs = new SQS({ endpoint, region, credentials });
  const { QueueUrl } = await sqs.createQueue({ QueueName: randomUUID() });
  const cwd = scratchFolder();
  await writeFile(join(cwd, "token"), "a token");
  const publish = {
    id: "publish",
    type: "aws.sqs.Publish",
    region,
    endpointOverride: endpoint,
    stsEndpointOverride: endpoint,
    stsRoleArn: "arn:aws:iam::123456789012:role/tripline",
    webIdentityTokenFile: join(cwd, "token"),
    queueUrl: QueueUrl,
    from: { data: "hello" },
  };
  await writeFlows(cwd, [{ id: "queue", tasks: [publish] }]);

  expect(await runCli(["run", "flows/queue.yaml"], { cwd })).toMatchObject({ code: 0 });
  expect((await sqs.receiveMessage({ QueueUrl })).Messages).toMatchObject([{ Body: "hello" }]);
});
