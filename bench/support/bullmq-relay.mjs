// The relay as a BullMQ user would write it. Plain JavaScript, so that no loader adds to its memory or start-up time.
import { serve } from "@hono/node-server";
import { Queue, Worker } from "bullmq";
import { Hono } from "hono";
import { Redis } from "ioredis";
import { Pool } from "undici";

const [port, redisPort, sinkUrl] = process.argv.slice(2);
const redis = () => new Redis(Number(redisPort), "127.0.0.1", { maxRetriesPerRequest: null });
const sink = new Pool(sinkUrl, { connections: 64 });

async function relay(job) {
  const { n, sentAt, type, user, description } = job.data;
  // BullMQ's way to keep a step's result, so that a retry resumes after it.
  if (!description) await job.updateData({ ...job.data, description: `${user.name} sent ${type} number ${n}` });
  const headers = { "content-type": "application/json" };
  const reply = await sink.request({ path: "/", method: "POST", headers, body: JSON.stringify({ n, sentAt }) });
  await reply.body.dump();
  return reply.statusCode;
}

const queue = new Queue("orders", { connection: redis(), defaultJobOptions: { removeOnComplete: 1000 } });
await new Worker("orders", relay, { connection: redis(), concurrency: 500 }).waitUntilReady();

const app = new Hono().post("/", async (context) => {
  const { id } = await queue.add("order", await context.req.json());
  return context.json({ id }, 202);
});
serve({ fetch: app.fetch, hostname: "127.0.0.1", port: Number(port) });
