import { setTimeout as pause } from "node:timers/promises";
import type { Producer, Transaction } from "kafkajs";
import { Brokers } from "./brokers.ts";
import { type Client, errorType } from "./client.ts";

const NOT_READY = /COORDINATOR|LOAD_IN_PROGRESS|CONCURRENT_TRANSACTIONS/;
const PAUSE_MS = 200;

/** Waits, up to the request's timeout, for a coordinator that is starting or busy. kafkajs gives it only a moment. */
export async function beginTransaction(client: Client, producer: Producer, id: string): Promise<Transaction> {
  const deadline = performance.now() + client.properties["request.timeout.ms"];
  let brokers: Brokers | undefined;
  for (;;) {
    try {
      // After a first failure the coordinator is looked for here, since kafkajs hides why it found none.
      await brokers?.coordinatorOf("transaction", id);
      return await producer.transaction();
    } catch (error) {
      const mayPass = NOT_READY.test(errorType(error)) || (error as Error).name === "KafkaJSGroupCoordinatorNotFound";
      if (!mayPass || performance.now() > deadline) throw error;
    }
    await pause(PAUSE_MS);
    brokers ??= new Brokers(client);
    await brokers.connect();
  }
}
