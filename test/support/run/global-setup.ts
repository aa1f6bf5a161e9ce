// Test files run in processes of their own. What they share lives here, in the runner's process: each thing is made
// when a test first asks for it, and ended with the run.
import { once } from "node:events";
import { rm } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { TestProject } from "vitest/node";
import { startAzurite } from "../servers/azurite.ts";
import { startKafka } from "../servers/kafka.ts";
import { startMinio } from "../servers/minio.ts";
import { startMoto } from "../servers/moto.ts";
import { startPostgres } from "../servers/postgres.ts";
import { buildCli, buildFolder } from "./builds.ts";

const makers = {
  azurite: startAzurite,
  kafka: startKafka,
  minio: startMinio,
  moto: startMoto,
  postgres: startPostgres,
  cli: async () => ({ path: await buildCli() }),
};

export type Makers = typeof makers;

declare module "vitest" {
  export interface ProvidedContext {
    sharedUrl: string;
  }
}

export default async function setup(project: TestProject) {
  const made = new Map<string, Promise<object>>();

  const server = createServer(async (request, response) => {
    const name = request.url?.slice(1) as keyof Makers;
    if (!made.has(name)) made.set(name, makers[name]());
    try {
      response.end(JSON.stringify(await made.get(name)));
    } catch (error) {
      response.writeHead(500).end(String(error));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  project.provide("sharedUrl", `http://127.0.0.1:${(server.address() as AddressInfo).port}`);

  return async () => {
    server.close();
    const things = [...made.values()] as Promise<Partial<AsyncDisposable>>[];
    await Promise.allSettled(things.map(async (thing) => (await thing)[Symbol.asyncDispose]?.()));
    await rm(buildFolder, { recursive: true, force: true });
  };
}
