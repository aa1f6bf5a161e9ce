import { onTestFinished } from "vitest";
import { DEFAULT_SETTINGS, type Settings } from "../../src/app/settings.ts";
import { openDatabase } from "../../src/app/stores.ts";
import { systemClock } from "../../src/model/clock.ts";
import type { NewExecution } from "../../src/model/execution.ts";
import { newId } from "../../src/model/ids.ts";
import type { Admit, NewEvent } from "../../src/store/rules/admit.ts";
import { Store } from "../../src/store/store.ts";
import { scratchFolder } from "../support/scratch.ts";

export const FLOW = "test/flow";

/** A store with nothing on top of it, which has joined and is closed when the test ends. */
export async function openStore(settings: Partial<Settings>, clock = systemClock): Promise<Store> {
  const folder = scratchFolder();
  const store = new Store(
    await openDatabase({ ...DEFAULT_SETTINGS, data: folder, storage: folder, ...settings }),
    clock,
  );
  onTestFinished(() => store.close());
  await store.join();
  return store;
}

export function admission(event: Partial<NewEvent> = {}, execution: Partial<NewExecution> = {}, flow = FLOW): Admit {
  const now = Date.now();
  const events = [
    { id: newId(now), data: "{}", execution: { id: newId(now), revision: 1, createdAt: now, ...execution }, ...event },
  ];
  return { kind: "admit", flow, revision: 1, triggerId: "hook", scope: "scope", events };
}

export async function admit(store: Store, ...details: Parameters<typeof admission>) {
  const [result] = await store.commit(admission(...details));
  return result;
}

export async function claim(store: Store, free = 1000, room = Infinity) {
  const wanted = { free, room, held: [], after: "", service: true, suspect: true, sources: 0 };
  return (await store.commit({ kind: "claim", ...wanted })).jobs;
}

export function finish(store: Store, { id, epoch, flow = FLOW }: { id: string; epoch: number; flow?: string }) {
  const ending = { state: "SUCCESS", endedAt: Date.now(), outputs: null, lastEntries: "{}" } as const;
  return store.commit({ kind: "finish", flow, id, ...ending }, { fence: { jobId: id, epoch } });
}

export async function count(store: Store, rows: string): Promise<number> {
  const [row] = await store.read.query<{ count: number }>(`SELECT count(*) AS count FROM ${rows}`);
  return row.count;
}

export function times<Result>(length: number, act: (index: number) => Promise<Result>): Promise<Result[]> {
  return Promise.all(Array.from({ length }, (_, index) => act(index)));
}
