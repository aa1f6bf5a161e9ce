import { resolve } from "node:path";
import { Library } from "../flow/library.ts";
import { Intake } from "../intake/intake.ts";
import { Listeners } from "../intake/notices/listeners.ts";
import { Jobs } from "../jobs/jobs.ts";
import { runPruning, wakePruning } from "../jobs/pruning.ts";
import { type Clock, systemClock } from "../model/clock.ts";
import type { Logger } from "../model/log.ts";
import type { Service } from "../operations/service.ts";
import type { AnyDefinition, Catalogue } from "../plugin/catalogue.ts";
import type { Host } from "../plugin/ports.ts";
import type { RunnerParts } from "../runner/parts.ts";
import { Runner } from "../runner/runner.ts";
import { Store } from "../store/store.ts";
import { createCatalogue } from "./catalogue/index.ts";
import { diskReserveCheck } from "./disk-reserve.ts";
import { flowRecords } from "./flow-records.ts";
import { createHost } from "./host.ts";
import { loadPlugins } from "./plugins.ts";
import type { Settings } from "./settings.ts";
import { makeDataFolder, openDatabase, openStorage } from "./stores.ts";
import { createSurroundings } from "./surroundings.ts";
import { refuseOtherTokenAsKey } from "./vault.ts";

export interface ServiceOptions {
  settings: Settings;
  logger: Logger;
  clock?: Clock;
  /** Where secrets and `envs` come from. */
  env?: NodeJS.ProcessEnv;
  plugins?: AnyDefinition[];
  /** False leaves every trigger still, for running one flow by hand. */
  triggers?: boolean;
  onLog?: RunnerParts["onLog"];
}

/** Puts the parts together, and resolves once the flows are loaded and the service takes work. */
export async function startService(options: ServiceOptions): Promise<Service> {
  const { logger, env = process.env, onLog } = options;
  const settings = { ...options.settings, data: resolve(options.settings.data) };
  const { retention } = settings;
  const catalogue = createCatalogue([...(await loadPlugins(settings.plugin)), ...(options.plugins ?? [])]);

  await makeDataFolder(settings);
  const database = await openDatabase(settings);
  const clock = options.clock ?? database.clock ?? systemClock;
  const store = new Store(database, clock);
  const host = createHost(settings, clock, logger);
  const surroundings = createSurroundings(host, env, settings, store);
  const storage = await openStorage(settings, store, host, env).catch(async (error: unknown) => {
    await store.close();
    throw error;
  });
  const jobs = new Jobs(store, clock, logger, settings.workers);
  const flows = new Library({
    records: flowRecords(store),
    catalogue,
    limits: settings,
    clock,
    logger,
    folder: settings.flows,
  });
  const checkRoom = diskReserveCheck(settings.data, settings.diskReserve);
  const listeners = new Listeners();

  const parts = { listeners, host, store, jobs, flows, catalogue, storage, surroundings, retention, checkRoom };
  const intake = new Intake(parts);
  const runner = new Runner({ ...parts, triggers: intake, onLog });
  jobs.handle("execution", (job) => runner.run(job));
  jobs.handle("prune", (job) => runPruning({ store, storage, clock, retention }, job));

  let stopping: Promise<void> | undefined;
  async function stop(): Promise<void> {
    await flows.stop();
    await Promise.all([jobs.drain(settings.drainTimeout), intake.guests.stop()]);
    intake.stop();
    await host[Symbol.asyncDispose]();
    await store.close();
  }
  const service: Service = {
    ...parts,
    intake,
    get running() {
      return stopping === undefined;
    },
    stop: () => (stopping ??= stop()),
  };

  try {
    await refuseOtherTokenAsKey(settings, env, store);
    await store.join();
    await Promise.all([flows.start(), recoverTasks(catalogue, host)]);
    await Promise.all([store.commit(wakePruning), options.triggers !== false && intake.startTriggers()]);
    jobs.start();
    return service;
  } catch (error) {
    await service.stop();
    throw error;
  }
}

async function recoverTasks(catalogue: Catalogue, host: Host): Promise<void> {
  const recoveries = new Set(
    [...catalogue.values()].map((definition) => (definition.kind === "task" ? definition.recover : undefined)),
  );
  await Promise.all([...recoveries].map((recover) => recover?.(host)));
}
