import type { Offline } from "../operations/offline.ts";
import type { App, Flags } from "./app.ts";

/** In place of `await using`, which the import checker cannot parse. */
export async function withOffline<T>(app: App, flags: Flags, use: (offline: Offline) => Promise<T>): Promise<T> {
  const offline = await app.offline(flags);
  try {
    return await use(offline);
  } finally {
    await offline[Symbol.asyncDispose]();
  }
}
