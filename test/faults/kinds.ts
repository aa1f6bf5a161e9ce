// Every kind of fault: what it does, and how often it comes.
import { setTimeout as sleep } from "node:timers/promises";
import type { FaultProxy } from "../support/servers/fault-proxy.ts";
import { queryOnce } from "../support/servers/postgres.ts";
import type { Api } from "./api.ts";
import type { FlowFolder } from "./flows.ts";
import type { Installation, Member } from "./machine/installation.ts";
import type { Call, Sink } from "./sink.ts";
import type { Source } from "./sources/source.ts";
import { PATIENCE_MS, until } from "./until.ts";

const MIB = 1024 * 1024;

export interface World extends Installation {
  sources: Source[];
  sink: Sink;
  flows: FlowFolder;
  api: Api;
}

export interface Blow extends Member {
  /** Picks from a range, by the fault's seeded strength. */
  between(least: number, most: number): number;
  /** The first task of an execution, which the node is waiting on now. Undefined if the node had no work. */
  inFlight: Call | undefined;
}

export interface FaultKind {
  name: string;
  weight: number;
  /** It is for a node with a task in flight, and waits longer for one. */
  needsTask?: boolean;
  /** Faults that occupy the same thing take turns. All others overlap. */
  occupies(member: Member): unknown;
  /** Resolves once the fault is undone. */
  strike(blow: Blow): Promise<unknown>;
}

export function faultKinds(world: World): FaultKind[] {
  return [
    ...nodeFaults(),
    ...clusterFaults(world),
    ...diskFaults(world),
    ...world.sources.flatMap((source) => serverFaults(source, world)),
    ...connectionFaults(world),
    ...flowFaults(world),
    ...clockFaults(world),
  ];
}

const theNode = ({ node }: Member): unknown => node;

async function disturb(link: FaultProxy | undefined, how: "cut" | "stall", lasting: () => Promise<unknown>) {
  link?.[how]();
  await lasting();
  link?.heal();
}

function nodeFaults(): FaultKind[] {
  return [
    {
      name: "kill -9 a node",
      weight: 60,
      needsTask: true,
      occupies: theNode,
      strike: ({ node }) => node.end("SIGKILL"),
    },
    { name: "stop a node with SIGTERM", weight: 12, occupies: theNode, strike: ({ node }) => node.end("SIGTERM") },
    {
      name: "freeze a node",
      weight: 36,
      occupies: theNode,
      strike: ({ node, between }) => node.freezeWhile(() => sleep(between(200, 5000))),
    },
  ];
}

function clusterFaults({ postgres, sink }: World): FaultKind[] {
  if (!postgres) return [];

  /** With no task to watch, it waits as long as a lease lasts. */
  const takenOver = (task: Call | undefined): Promise<unknown> =>
    task ? sink.nextCall((call) => call.taskRun === task.taskRun && call.node !== task.node, 60_000) : sleep(12_000);

  return [
    {
      name: "freeze a node until its work is taken over",
      weight: 12,
      needsTask: true,
      occupies: theNode,
      strike: ({ node, inFlight }) => node.freezeWhile(() => takenOver(inFlight)),
    },
    {
      name: "crash and restart PostgreSQL",
      weight: 15,
      occupies: () => postgres,
      strike: ({ between }) => restart(postgres, between(0, 2000)),
    },
    {
      name: "cut a node off from PostgreSQL",
      weight: 36,
      occupies: theNode,
      strike: ({ link, between }) => disturb(link, "cut", () => sleep(between(100, 3000))),
    },
    {
      name: "stall a node's traffic to PostgreSQL",
      weight: 12,
      occupies: theNode,
      strike: ({ link, between }) => disturb(link, "stall", () => sleep(between(1000, 13_000))),
    },
    {
      name: "lose the answer to a commit",
      weight: 30,
      occupies: theNode,
      // A node commits at least once a second.
      strike: ({ link }) => Promise.race([link?.dropAfter("COMMIT\0"), sleep(PATIENCE_MS, null, { ref: false })]),
    },
  ];
}

async function restart(server: NonNullable<Source["server"]>, downMs: number): Promise<void> {
  await server.stop();
  await sleep(downMs);
  await server.start();
}

function diskFaults({ disk, postgres }: World): FaultKind[] {
  if (disk.cannotFill) return [];

  async function fill(leaving: number, lastingMs: number): Promise<void> {
    await disk.fill(leaving);
    await sleep(lastingMs);
    await disk.free();
    // PostgreSQL gives up if it has no room for its log, and then needs starting.
    if (postgres && !(await until(() => queryOnce(postgres.url, "select 1"), 3000))) await restart(postgres, 0);
  }

  const occupies = (): unknown => postgres ?? disk;
  return [
    { name: "fill the disk", weight: 16, occupies, strike: ({ between }) => fill(0, between(500, 3000)) },
    { name: "nearly fill the disk", weight: 8, occupies, strike: ({ between }) => fill(8 * MIB, between(1000, 3000)) },
  ];
}

function serverFaults(source: Source, { api }: World): FaultKind[] {
  const { name, server, link } = source;
  if (!server) return [];
  const occupies = (): unknown => server;
  return [
    { name: `restart ${name}`, weight: name === "kafka" ? 4 : 8, occupies, strike: () => restart(server, 0) },
    {
      name: `cut the connections to ${name}`,
      weight: 16,
      occupies,
      strike: ({ between }) => disturb(link, "cut", () => sleep(between(50, 2000))),
    },
    {
      name: `stall the traffic to ${name}`,
      weight: 8,
      occupies,
      strike: ({ between }) => disturb(link, "stall", () => sleep(between(1000, 5000))),
    },
    {
      name: `cut ${name} off until its trigger is FAILING`,
      weight: 2,
      occupies,
      async strike() {
        await api.expectHealth(source, "OK");
        await disturb(link, "cut", () => api.expectHealth(source, "FAILING"));
      },
    },
  ];
}

function connectionFaults({ sources, sink }: World): FaultKind[] {
  async function hangUp(): Promise<void> {
    for (const source of sources) source.hangUp?.();
  }
  return [
    { name: "cut the webhooks' connections", weight: 24, occupies: () => sources, strike: hangUp },
    { name: "cut the tasks' connections", weight: 24, occupies: () => sink, strike: async () => sink.cut() },
  ];
}

function flowFaults({ sources, flows }: World): FaultKind[] {
  async function edit(): Promise<void> {
    for (const source of sources) flows.write(source);
  }
  async function spoil({ between }: Blow): Promise<void> {
    for (const source of sources) flows.spoil(source);
    await sleep(between(1000, 4000));
    await edit();
  }
  return [
    { name: "edit every flow", weight: 32, occupies: () => flows, strike: edit },
    { name: "break every flow's file, then mend it", weight: 10, occupies: () => flows, strike: spoil },
  ];
}

function clockFaults({ clock, postgres }: World): FaultKind[] {
  const step = (name: string, seconds: (blow: Blow) => number, of = (_: Blow) => clock): FaultKind => ({
    name,
    weight: 16,
    occupies: () => clock,
    strike: async (blow) => of(blow).step(Math.round(seconds(blow))),
  });
  const ofTheStore = [
    step("step the clock forward", ({ between }) => between(2, 70)),
    step("step the clock back", ({ between }) => -between(2, 30)),
  ];
  const ofOneNode = step(
    "step one node's own clock, either way",
    ({ between }) => between(-60, 60),
    (blow) => blow.clock,
  );
  return postgres ? [...ofTheStore, ofOneNode] : ofTheStore;
}
