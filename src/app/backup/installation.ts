import { resolve } from "node:path";
import type { BackupReport, Flags } from "../../cli/app.ts";
import { describeError, TriplineError } from "../../model/problem.ts";
import type { Offline } from "../../operations/offline.ts";
import * as postgres from "../../store/postgres/transfer.ts";
import * as sqlite from "../../store/sqlite/transfer.ts";
import type { Replacement, Snapshot } from "../../store/transfer.ts";
import { openOffline } from "../offline.ts";
import { readSettings } from "../read-settings.ts";
import type { Settings } from "../settings.ts";
import { requireSharedStorage } from "../stores.ts";
import type { Totals } from "./format.ts";

/** What a service with the same flags would work on. */
export interface Installation {
  settings: Settings;
  offline: Offline;
}

export async function withInstallation<T>(flags: Flags, use: (installation: Installation) => Promise<T>): Promise<T> {
  const settings = readSettings(flags, process.env);
  const offline = await openOffline(flags);
  try {
    return await use({ settings: { ...settings, data: resolve(settings.data) }, offline });
  } catch (cause) {
    if (cause instanceof TriplineError) throw cause;
    // Such as a full disk or a lost connection, in the words of a database or a bucket.
    throw new TriplineError("backup.failed", { problem: `It could not be finished: ${describeError(cause)}`, cause });
  } finally {
    await offline[Symbol.asyncDispose]();
  }
}

export function openSnapshot(settings: Settings): Promise<Snapshot> {
  requireSharedStorage(settings);
  return settings.database ? postgres.openSnapshot(settings.database) : sqlite.openSnapshot(settings.data);
}

export function openReplacement(settings: Settings, force: boolean): Promise<Replacement> {
  requireSharedStorage(settings);
  const { database, data } = settings;
  return database ? postgres.openReplacement(database, force) : sqlite.openReplacement(data, force);
}

export function reportOf({ database, data }: Settings, takenAt: string, { rows, files }: Totals): BackupReport {
  const { executions = 0, events = 0 } = rows;
  return { store: database ? "PostgreSQL" : data, takenAt, executions, events, files };
}
