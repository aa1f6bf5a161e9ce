import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Kafka, logLevel } from "kafkajs";
import { scratchFolder, startDaemon } from "./daemon.ts";
import { freePort } from "./free-port.ts";
import { locate, run } from "./programs.ts";

const CLUSTER_ID = "dHJpcGxpbmUtdGVzdC1pZA";

/** A small heap and only the quick compiler: these processes are short-lived and share the machine. */
async function javaArgs(mainClass: string, args: string[]): Promise<string[]> {
  const classPath = join(await locate("kafka"), "*");
  return ["-Xmx384m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", classPath, mainClass, ...args];
}

/** Runs one of Kafka's own tools, such as `org.apache.kafka.tools.ConsoleProducer`, and returns what it printed. */
export async function runKafkaTool(mainClass: string, args: string[], input = ""): Promise<string> {
  const running = run("java", await javaArgs(mainClass, args));
  running.child.stdin?.end(input);
  return (await running).stdout;
}

interface KafkaOptions {
  /** Of the plain listener, for settings that have to name it. */
  port?: number;
  settings?: Record<string, string | number>;
  /** Besides the plain one, such as `SSL://127.0.0.1:9093`. */
  listeners?: string[];
  /** Makes it a second broker, and no controller, in this one's cluster. */
  joins?: { controllerPort: number };
}

/** One process that is both broker and controller. `settings` are added to, or replace, its server.properties. */
export async function startKafka({ port, settings = {}, listeners = [], joins }: KafkaOptions = {}) {
  port ??= await freePort();
  const controllerPort = joins?.controllerPort ?? (await freePort());
  const controller = joins ? [] : [`CONTROLLER://127.0.0.1:${controllerPort}`];
  const broker = `127.0.0.1:${port}`;
  const folder = await scratchFolder("kafka");
  const properties = {
    "process.roles": joins ? "broker" : "broker,controller",
    "node.id": joins ? 2 : 1,
    listeners: [`PLAINTEXT://${broker}`, ...controller, ...listeners].join(),
    "controller.listener.names": "CONTROLLER",
    "controller.quorum.voters": `1@127.0.0.1:${controllerPort}`,
    "log.dirs": join(folder, "data"),
    "log.cleaner.dedupe.buffer.size": 2 * 1024 * 1024,
    "offsets.topic.num.partitions": 1,
    "offsets.topic.replication.factor": 1,
    "transaction.state.log.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 1000,
    ...settings,
  };
  const file = join(folder, "server.properties");
  const lines = Object.entries(properties).map(([name, value]) => `${name}=${value}\n`);
  await writeFile(file, lines.join(""));
  await runKafkaTool("kafka.tools.StorageTool", ["format", "--cluster-id", CLUSTER_ID, "--config", file]);

  const daemon = await startDaemon({
    command: "java",
    args: await javaArgs("kafka.Kafka", [file]),
    folder,
    // A broker that was killed has to wait out its old session before it can start again.
    stopSignal: "SIGTERM",
    probe: () => describeCluster(broker),
  });
  return { ...daemon, port, broker, controllerPort };
}

async function describeCluster(broker: string): Promise<void> {
  const admin = new Kafka({ brokers: [broker], logLevel: logLevel.NOTHING, retry: { retries: 0 } }).admin();
  try {
    await admin.connect();
    const { brokers } = await admin.describeCluster();
    if (brokers.length === 0) throw new Error("The broker has not registered yet.");
  } finally {
    await admin.disconnect();
  }
}
