import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { loadKafkaJs } from "../../src/connectors/kafka/library.ts";
import { spawnServe } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";
import { scratchFolder as serverFolder } from "../support/servers/daemon.ts";
import { freePort } from "../support/servers/free-port.ts";
import { runKafkaTool, startKafka } from "../support/servers/kafka.ts";
import { lacks } from "../support/servers/lacks.ts";
import { startService } from "../support/service.ts";
import { writeFlows } from "../support/traffic.ts";
import { FROM_THE_START, newTopic, started } from "./support.ts";

const LOGIN = "org.apache.kafka.common.security";

/** A broker that also listens for SASL over TLS with a client certificate, and checks access once a rule exists. */
async function startGuardedKafka() {
  const folder = await serverFolder("kafka-tls");
  const [key, certificate, keystore] = ["key.pem", "certificate.pem", "keystore.pem"].map((name) => join(folder, name));
  const subject = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"];
  execFileSync(
    "openssl",
    ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", certificate, ...subject],
    { stdio: "ignore" },
  );
  writeFileSync(keystore, readFileSync(key, "utf8") + readFileSync(certificate, "utf8"));
  const bundle = ["pkcs12", "-export", "-in", keystore, "-passout", "pass:store"];
  const pkcs12 = execFileSync("openssl", bundle).toString("base64");
  const guarded = `127.0.0.1:${await freePort()}`;
  const kafka = await startKafka({
    listeners: [`SASL_SSL://${guarded}`],
    settings: {
      "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL",
      "ssl.keystore.type": "PEM",
      "ssl.keystore.location": keystore,
      "ssl.truststore.type": "PEM",
      "ssl.truststore.location": certificate,
      "listener.name.sasl_ssl.ssl.client.auth": "required",
      "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
      "listener.name.sasl_ssl.plain.sasl.jaas.config": `${LOGIN}.plain.PlainLoginModule required user_reader="pass word";`,
      "listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config": `${LOGIN}.scram.ScramLoginModule required;`,
      "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": `${LOGIN}.scram.ScramLoginModule required;`,
      "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
      "allow.everyone.if.no.acl.found": "true",
      "super.users": "User:ANONYMOUS",
      "log.cleaner.backoff.ms": 100,
    },
  });
  const properties = {
    "bootstrap.servers": guarded,
    "security.protocol": "SASL_SSL",
    "ssl.truststore.certificates": readFileSync(certificate, "utf8").replaceAll("\n", " "),
    "ssl.keystore.location": keystore,
    "sasl.jaas.config": `${LOGIN}.plain.PlainLoginModule required username="reader" password="pass word";`,
    ...FROM_THE_START,
  };
  return { ...kafka, properties, pkcs12 };
}

describe.skipIf(await lacks("kafka"))("a Kafka trigger in trouble", { timeout: 180_000 }, () => {
  let kafka: Awaited<ReturnType<typeof startGuardedKafka>>;
  beforeAll(async () => {
    kafka = await startGuardedKafka();
  }, 180_000);
  afterAll(() => kafka?.[Symbol.asyncDispose]());

  it("connects over TLS with PLAIN or SCRAM, and says so when the password or the certificate is wrong", async () => {
    for (const [user, mechanism] of Object.entries({ small: "SCRAM-SHA-256", large: "SCRAM-SHA-512" })) {
      const change = `--alter --entity-type users --entity-name ${user} --add-config ${mechanism}=[password=other]`;
      const args = ["--bootstrap-server", kafka.broker, ...change.split(" ")];
      await runKafkaTool("org.apache.kafka.tools.ConfigCommand", args);
    }
    const topic = await newTopic(kafka);
    await topic.send("a");
    const flowWith = (id: string, own: object) => ({
      id,
      triggers: [topic.trigger({ groupId: undefined, properties: { ...kafka.properties, ...own } })],
    });
    await using service = await startService();
    await service.deploy(
      flowWith("plain", {}),
      flowWith("scram256", { "sasl.mechanism": "SCRAM-SHA-256", "sasl.username": "small", "sasl.password": "other" }),
      flowWith("scram512", { "sasl.mechanism": "SCRAM-SHA-512", "sasl.username": "large", "sasl.password": "other" }),
      flowWith("pkcs12", { "ssl.keystore.location": kafka.pkcs12, "ssl.keystore.password": "store" }),
      flowWith("password", { "sasl.password": "wrong" }),
      flowWith("trust", { "ssl.truststore.certificates": undefined }),
    );
    await expect
      .poll(async () => (await service.events()).map(({ flow }) => flow).sort())
      .toEqual(["test/pkcs12", "test/plain", "test/scram256", "test/scram512"]);
    await expect
      .poll(async () => (await service.trigger("read", "test/password")).lastError)
      .toMatch(/authentication failed/i);
    await expect
      .poll(async () => (await service.trigger("read", "test/trust")).lastError)
      .toMatch(/self-signed certificate/);
  });

  it("fails while it is refused its group, and goes on by itself once it is allowed", async () => {
    const { AclOperationTypes, AclPermissionTypes, AclResourceTypes, ResourcePatternTypes } = loadKafkaJs();
    const topic = await newTopic(kafka);
    const rule = {
      resourceType: AclResourceTypes.GROUP,
      resourceName: topic.name,
      resourcePatternType: ResourcePatternTypes.LITERAL,
      principal: "User:reader",
      host: "*",
      operation: AclOperationTypes.ALL,
      permissionType: AclPermissionTypes.DENY,
    };
    await topic.admin.createAcls({ acl: [rule] });
    await topic.send("a");
    await using service = await startService();
    await service.deploy({ triggers: [topic.trigger({ properties: kafka.properties })] });
    await expect
      .poll(async () => (await service.trigger("read")).lastError)
      .toContain("Allow this user to read the group");
    await topic.admin.deleteAcls({ filters: [rule] });
    await expect.poll(() => started(service)).toEqual(["a"]);
    await expect.poll(() => service.trigger("read")).toMatchObject({ failingSince: null });
  });

  it("reads past the gaps and the empty batches that compaction leaves", async () => {
    const settings = { "cleanup.policy": "compact", "segment.ms": "1", "min.cleanable.dirty.ratio": "0" };
    const topic = await newTopic({ ...kafka, settings });
    await topic.send({ key: "kept", value: "a" }, { key: "replaced", value: "older" });
    // The last batch of such a producer stays, even once it has no record left.
    const idempotent = topic.kafka.producer({ idempotent: true });
    await idempotent.connect();
    await idempotent.send({ topic: topic.name, messages: [{ key: "replaced", value: "old" }] });
    await idempotent.disconnect();
    await topic.send({ key: "replaced", value: "b" });
    await using service = await startService();
    await service.deploy({
      id: "count",
      tasks: [{ id: "read", type: "kafka.Consume", topic: topic.name, properties: topic.properties }],
    });
    let sent = 4;
    const missing = async () => {
      await topic.send({ key: `roll ${sent++}`, value: "roll" });
      return sent - Number((await service.run(undefined, "test/count")).task("read")?.outputs?.messagesCount);
    };
    await expect.poll(missing, { interval: 300 }).toBe(2);

    await service.deploy({
      triggers: [topic.trigger({ properties: { ...FROM_THE_START, "max.partition.fetch.bytes": 1 } })],
    });
    await expect.poll(topic.committed).toBe(sent);
    expect((await started(service)).filter((value) => value !== "roll")).toEqual(["a", "b"]);
  });

  it("reads from two brokers, and follows a partition to its new leader when one stops", async () => {
    await using second = await startKafka({ joins: kafka });
    const topic = await newTopic({ ...kafka, partitions: 2, replicas: 2 });
    const leaders = async () => {
      const { topics } = await topic.admin.fetchTopicMetadata({ topics: [topic.name] });
      return topics[0].partitions.map(({ leader }) => leader).sort();
    };
    expect(await leaders()).toEqual([1, 2]);
    await using service = await startService();
    await service.deploy({ triggers: [topic.trigger({ properties: FROM_THE_START })] });
    await topic.send({ partition: 0, value: "a" }, { partition: 1, value: "b" });
    await expect.poll(topic.committed).toBe(2);

    await second.stop();
    await expect.poll(leaders).toEqual([1, 1]);
    await topic.send({ partition: 0, value: "c" }, { partition: 1, value: "d" });

    await expect.poll(topic.committed).toBe(4);
    expect((await started(service)).sort()).toEqual(["a", "b", "c", "d"]);
  });

  it("runs each record once, alone and in batches, through kill -9 and a restart of the broker", async () => {
    const topic = await newTopic({ ...kafka, partitions: 3 });
    const cwd = scratchFolder();
    const properties = { ...FROM_THE_START, "session.timeout.ms": 3000, "max.poll.records": 20 };
    const tasks = [{ id: "noop", type: "core.debug.Return", format: "ok" }];
    const batched = topic.trigger({ groupId: undefined, properties, batch: { size: 70, maxWait: "PT1S" } });
    await writeFlows(cwd, [
      { id: "single", triggers: [topic.trigger({ properties })], tasks },
      { id: "batched", triggers: [batched], tasks },
    ]);
    const values = Array.from({ length: 1200 }, (_, n) => String(n));

    await topic.send(...values.slice(0, 900));
    const doomed = await spawnServe([], { cwd });
    await expect.poll(topic.committed, { interval: 5 }).toBeGreaterThan(0);
    doomed.child.kill("SIGKILL");
    await doomed.ended;

    await using service = await startService({ settings: { data: doomed.data, flows: join(cwd, "flows") } });
    await topic.send(...values.slice(900));
    await kafka.stop();
    await expect
      .poll(async () => (await service.trigger("read", "test/single")).lastError)
      .toContain("Could not read topic");
    await kafka.start();
    await expect.poll(async () => (await started(service, "value", "test/single")).sort()).toEqual(values.toSorted());
    const inBatches = async () =>
      (await started(service, "events", "test/batched"))
        .flat()
        .map(({ value }) => value)
        .sort();
    await expect.poll(inBatches).toEqual(values.toSorted());
    expect(await service.executions("test/single")).toHaveLength(values.length);
  });
});
