import type { Host } from "../plugin/ports.ts";

// Secrets rotate, and each new one makes a new client, so the least recently used have to go.
const MOST_CLIENTS = 256;

const createCache = (): Map<string, Promise<unknown>> => new Map();

/** One SDK client for each distinct `settings`, so that connections and fetched credentials are reused. */
export function cachedClient<Client>(host: Host, settings: unknown[], create: () => Promise<Client>): Promise<Client> {
  const cache = host.shared(createCache);
  const key = JSON.stringify(settings);
  let client = cache.get(key) as Promise<Client> | undefined;
  if (!client) {
    client = create();
    client.catch(() => cache.delete(key));
  }
  cache.delete(key);
  cache.set(key, client);
  const [oldest] = cache.keys();
  if (oldest && cache.size > MOST_CLIENTS) cache.delete(oldest);
  return client;
}

/** Only the keys of `config` that `fields` declares: the part of a task or trigger that tells clients apart. */
export function settingsOf(fields: object, config: object): unknown[] {
  return Object.keys(fields).map((name) => (config as Record<string, unknown>)[name]);
}
