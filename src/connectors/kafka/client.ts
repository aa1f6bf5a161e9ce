import { connect, type Socket } from "node:net";
import { connect as connectTls } from "node:tls";
import type { ISocketFactory, Kafka } from "kafkajs";
import { describeError, TriplineError } from "../../model/problem.ts";
import { loadKafkaJs } from "./library.ts";
import type { Properties } from "./properties.ts";
import { saslOptions, tlsOptions } from "./security.ts";

const KEEP_ALIVE_MS = 60_000;

/** Our own way out of kafkajs, whose `disconnect` waits for every request to be answered. */
export interface Client {
  readonly kafka: Kafka;
  readonly properties: Properties;
  /** Cuts every connection, which fails the requests under way, and allows no new one. */
  close(): void;
  /** The same error, saying what was being done and where. */
  explain(action: string, error: unknown): Error;
}

export async function openClient(properties: Properties): Promise<Client> {
  const { Kafka, logLevel } = loadKafkaJs();
  const brokers = properties["bootstrap.servers"]
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((address) => address.replace(/^\w+:\/\//, ""));
  const sockets = new Set<Socket>();
  let closed = false;

  const socketFactory: ISocketFactory = ({ host, port, ssl, onConnect }) => {
    if (closed) throw new Error("The client is closed");
    const servername = /^[\d.]+$|:/.test(host) ? undefined : host;
    const socket = ssl ? connectTls({ host, port, servername, ...ssl }, onConnect) : connect({ host, port }, onConnect);
    sockets.add(socket.setNoDelay().setKeepAlive(true, KEEP_ALIVE_MS));
    return socket.once("close", () => sockets.delete(socket));
  };
  const kafka = new Kafka({
    brokers,
    socketFactory,
    clientId: properties["client.id"],
    ssl: await tlsOptions(properties),
    sasl: saslOptions(properties),
    connectionTimeout: properties["socket.connection.setup.timeout.ms"],
    requestTimeout: properties["request.timeout.ms"],
    // Enough to try each address once. Whoever called waits longer, and says why.
    retry: { retries: brokers.length, initialRetryTime: 100, maxRetryTime: 500 },
    logLevel: logLevel.NOTHING,
  });

  return {
    kafka,
    properties,
    close() {
      closed = true;
      for (const socket of sockets) socket.destroy(new Error("The client is closed"));
    },
    explain(action, error) {
      const cause = rootOf(error);
      if (cause instanceof TriplineError) return cause;
      const problem = `Could not ${action} at ${brokers.join(", ")}: ${describeError(error).replace(/\.$/, "")}.`;
      return new TriplineError("kafka.failed", { problem, fix: ADVICE[errorType(error)], cause });
    },
  };
}

const ADVICE: Record<string, string> = {
  GROUP_AUTHORIZATION_FAILED: "Allow this user to read the group, or set another groupId.",
  TOPIC_AUTHORIZATION_FAILED: "Allow this user to use the topic.",
  TRANSACTIONAL_ID_AUTHORIZATION_FAILED: "Allow ids that begin with tripline-, or set transactional to false.",
  UNKNOWN_TOPIC_OR_PARTITION: "Create the topic, or check its name.",
  INCONSISTENT_GROUP_PROTOCOL: "Another kind of client is using this group. Set a groupId of its own.",
};

function rootOf(error: unknown): unknown {
  return error instanceof Error && !(error instanceof TriplineError) && error.cause ? rootOf(error.cause) : error;
}

/** The protocol's name for an error, such as REBALANCE_IN_PROGRESS, or "" for one that is not the broker's. */
export function errorType(error: unknown): string {
  const root = rootOf(error) as { type?: string; name?: string } | undefined;
  return root?.name === "KafkaJSOffsetOutOfRange" ? "OFFSET_OUT_OF_RANGE" : (root?.type ?? "");
}
