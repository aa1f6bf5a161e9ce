import { cp, readFile, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { S3 } from "@aws-sdk/client-s3";
import { describe, expect, it } from "vitest";
import { spawnServe } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";
import { probePort, startDaemon } from "../support/servers/daemon.ts";
import { freePort } from "../support/servers/free-port.ts";
import { lacks } from "../support/servers/lacks.ts";
import { locate, run } from "../support/servers/programs.ts";
import { postgres } from "../support/stores.ts";

describe.skipIf(await lacks("compose", "minio", "postgres", "haproxy"))("the Compose files", () => {
  const SECRETS = {
    MINIO_PASSWORD: "a-password",
    POSTGRES_PASSWORD: "another",
    TRIPLINE_TOKEN: "a-token-for-tests-0123456789",
    TRIPLINE_ENCRYPTION_KEY: "a-key",
  };

  /** Needs no engine. */
  async function servicesOf(name: string, secrets: object = SECRETS) {
    const words = ["--file", `infra/compose/${name}.yaml`, "--env-file", "/dev/null", "config", "--format=json"];
    const env = { HOME: scratchFolder(), DOCKER_HOST: process.env.DOCKER_HOST, ...secrets };
    return JSON.parse((await run(await locate("compose"), words, { env })).stdout).services;
  }

  /** Runs the service's own command outside a container. */
  async function startMinioAs({ entrypoint: [shell, flag, script], environment }: any) {
    const port = await freePort();
    const addresses = `--address 127.0.0.1:${port} --console-address 127.0.0.1:${await freePort()}`;
    const folder = scratchFolder();
    const daemon = await startDaemon({
      command: shell,
      args: [flag, script.replaceAll("/data", "data").replace("--console-address :9001", addresses)],
      env: { ...environment, HOME: folder, PATH: `${dirname(await locate("minio"))}:${process.env.PATH}` },
      folder,
      probe: () => probePort(port),
    });
    return { ...daemon, endpoint: `http://127.0.0.1:${port}` };
  }

  it.each(["one-node", "cluster"])("%s has settings that run its flow for a file in MinIO", async (name) => {
    const { tripline, minio: minioService } = await servicesOf(name);
    await using minio = await startMinioAs(minioService);
    const { endpoint } = minio;
    const credentials = { accessKeyId: "admin", secretAccessKey: SECRETS.MINIO_PASSWORD };
    const s3 = new S3({ endpoint, credentials, region: "us-east-1", forcePathStyle: true });
    await expect.poll(() => s3.putObject({ Bucket: "orders", Key: "a.csv", Body: "1,2" })).toBeDefined();

    const env = JSON.parse(JSON.stringify(tripline.environment).replaceAll("http://minio:9000", endpoint));
    if (env.TRIPLINE_DATABASE) env.TRIPLINE_DATABASE = (await postgres.create()).database;
    const flows = tripline.volumes.find(({ target }: any) => target === "/flows").source;
    const { api, stop } = await spawnServe(["--flows", flows], { env });
    await expect.poll(async () => (await api.ok("GET /executions/search?state=SUCCESS")).total).toBe(1);
    await stop();
  });

  it.each(["one-node", "cluster"])("%s has no default password, and opens ports on loopback alone", async (name) => {
    await expect(servicesOf(name, {})).rejects.toThrow("Set it in .env");
    const ports = Object.values(await servicesOf(name)).flatMap((service: any) => service.ports ?? []);
    expect(new Set(ports.map((port) => port.host_ip))).toEqual(new Set(["127.0.0.1"]));
  });

  it("has a load balancer that passes over a node that is not there", async () => {
    const { api } = await spawnServe();
    const port = await freePort();
    const folder = scratchFolder();
    // With no engine there is no name server, so the nodes are listed.
    const config = (await readFile("infra/compose/haproxy.cfg", "utf8"))
      .replace("bind :8080", `bind 127.0.0.1:${port}`)
      .replace("parse-resolv-conf", "nameserver none 127.0.0.1:9");
    const listed = `  server gone 127.0.0.1:${await freePort()} check\n  server there ${new URL(api.url).host} check\n`;
    await writeFile(join(folder, "haproxy.cfg"), config + listed);
    const command = await locate("haproxy");
    await using _balancer = await startDaemon({
      command,
      args: ["-f", "haproxy.cfg"],
      folder,
      probe: () => probePort(port),
    });

    const answers = await Promise.all([1, 2, 3, 4].map(() => fetch(`http://127.0.0.1:${port}/readyz`)));
    expect(answers.map(({ status }) => status)).toEqual([200, 200, 200, 200]);
  });
});

describe.skipIf(await lacks("tofu"))("the Terraform module", () => {
  it.each([
    ["aws", "aws"],
    ["azure", "azurerm"],
  ])("for %s is formatted, fits its provider and grants no more than it says", async (module, provider) => {
    const tofu = await locate("tofu");
    const cwd = scratchFolder();
    await cp(join("infra/terraform", module), cwd, { recursive: true });
    const found = await run("find", [join(tofu, "../../plugins"), "-name", `terraform-provider-${provider}_*`]);
    // Takes the provider from where it lies, with no `init` and so no registry.
    const overrides = `dev_overrides { "hashicorp/${provider}" = "${dirname(found.stdout.trim())}" }`;
    await writeFile(join(cwd, ".tofurc"), `provider_installation {\n${overrides}\n}`);
    const options = { cwd, env: { HOME: cwd, CHECKPOINT_DISABLE: "1", AWS_EC2_METADATA_DISABLED: "true" } };
    const output = (...words: string[]) =>
      run(tofu, [...words, "-no-color"], options).then(
        ({ stdout }) => stdout,
        ({ stdout, stderr }) => stdout + stderr,
      );

    expect(await output("fmt", "-check")).toBe("");
    expect(await output("validate")).toContain("The configuration is valid");
    expect(await output("test")).toMatch(/Success! [1-9]\d* passed, 0 failed/);
  });
});

describe.skipIf(await lacks("promtool"))("the alert rules", () => {
  it("fire as their own tests say", async () => {
    const { stdout } = await run(await locate("promtool"), ["test", "rules", "infra/prometheus/alerts.test.yaml"]);
    expect(stdout).toContain("SUCCESS");
  });

  it("name only metrics and label values that the service gives", async () => {
    const { api } = await spawnServe(["--flows", resolve("flows/starter")]);
    await api.ok("POST /executions/starter/hello?wait=true");
    const metrics = await (await api.fetch("//metrics")).text();

    const rules = await readFile("infra/prometheus/alerts.yaml", "utf8");
    const uses = [...rules.matchAll(/(tripline_\w+)(?:\{(\w+)=~?"(.+?)"\})?/g)];
    expect(uses.length).toBeGreaterThan(5);
    for (const [, name, label, values] of uses) {
      const series = values?.split("|").map((value) => `\\{.*${label}="${value}"`) ?? ["[{ ]"];
      for (const each of series) expect(metrics).toMatch(new RegExp(`^${name}${each}`, "m"));
    }
  });
});

it.skipIf(await lacks("actionlint"))("has a GitHub workflow that actionlint accepts", async () => {
  expect((await run(await locate("actionlint"), [".github/workflows/ci.yaml"])).stdout).toBe("");
});
