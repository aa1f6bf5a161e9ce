import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { AloneOptions, Flags } from "../cli/app.ts";
import { remark } from "../cli/output.ts";
import type { Logger } from "../model/log.ts";
import { describeError } from "../model/problem.ts";
import type { Service } from "../operations/service.ts";
import { readSettings } from "./read-settings.ts";
import { startService } from "./service.ts";

export async function withServiceAlone<T>(
  flags: Flags,
  { onLog }: AloneOptions,
  use: (service: Service) => Promise<T>,
): Promise<T> {
  const given = readSettings(flags, process.env);
  const data = await mkdtemp(join(tmpdir(), "tripline-run-"));
  // Whatever the environment says, it touches nothing of a real service's.
  const settings = { ...given, data, flows: undefined, database: undefined, storage: undefined, drainTimeout: 0 };
  let service: Service | undefined;
  const complain: Logger["warn"] = (fields, message) => {
    const text = "err" in fields ? `${message}: ${describeError(fields.err)}` : message;
    remark(service?.surroundings.mask(text) ?? text);
  };
  try {
    const logger = { debug() {}, info() {}, warn: complain, error: complain };
    service = await startService({ settings, logger, triggers: false, onLog });
    return await use(service);
  } finally {
    await service?.stop();
    await rm(data, { recursive: true, force: true });
  }
}
