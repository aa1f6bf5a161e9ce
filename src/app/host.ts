import type { Clock } from "../model/clock.ts";
import type { Logger } from "../model/log.ts";
import type { Host, HostSettings } from "../plugin/ports.ts";

export function createHost(settings: HostSettings, clock: Clock, logger: Logger): Host & AsyncDisposable {
  const instances = new Map<unknown, unknown>();
  const host: Host & AsyncDisposable = {
    settings,
    clock,
    logger,

    shared<T>(create: (host: Host) => T): T {
      if (!instances.has(create)) instances.set(create, create(host));
      return instances.get(create) as T;
    },

    async [Symbol.asyncDispose]() {
      for (const made of [...instances.values()].reverse()) {
        const instance = (await Promise.resolve(made).catch(() => undefined)) as
          | Partial<AsyncDisposable & Disposable>
          | undefined;
        await (instance?.[Symbol.asyncDispose] ?? instance?.[Symbol.dispose])?.call(instance);
      }
    },
  };
  return host;
}
