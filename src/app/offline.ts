import type { Flags } from "../cli/app.ts";
import { remark } from "../cli/output.ts";
import { systemClock } from "../model/clock.ts";
import type { Logger } from "../model/log.ts";
import type { Offline } from "../operations/offline.ts";
import { createCatalogue } from "./catalogue/index.ts";
import { createHost } from "./host.ts";
import { loadPlugins } from "./plugins.ts";
import { readSettings } from "./read-settings.ts";
import { createSurroundings } from "./surroundings.ts";

export async function openOffline(flags: Flags): Promise<Offline> {
  const settings = readSettings(flags, process.env);
  const complain: Logger["warn"] = (_fields, message) => remark(surroundings.mask(message));
  const host = createHost(settings, systemClock, { debug() {}, info() {}, warn: complain, error: complain });
  const surroundings = createSurroundings(host, process.env, settings);
  const catalogue = createCatalogue(await loadPlugins(settings.plugin));
  return { host, surroundings, catalogue, [Symbol.asyncDispose]: host[Symbol.asyncDispose] };
}
