import { join } from "node:path";
import { type FaultProxy, startFaultProxy } from "../../support/servers/fault-proxy.ts";
import { startPostgres, throughPort } from "../../support/servers/postgres.ts";
import type { Records } from "../checker/records.ts";
import { SteppedClock } from "./clock.ts";
import { type Disk, mountDisk } from "./disk.ts";
import { Node } from "./node.ts";

export const NODE_COUNTS = { sqlite: 1, postgres: 3 };
export type StoreName = keyof typeof NODE_COUNTS;

export const TOKEN = "a-token-for-the-fault-run";

const BASE_BYTES = 2 * 1024 ** 3;
const BYTES_PER_EVENT = 6000;

export interface Member {
  node: Node;
  clock: SteppedClock;
  /** Its way to PostgreSQL. */
  link?: FaultProxy;
}

export interface Installation {
  members: Member[];
  disk: Disk;
  /** The one that schedules go by: the database's, where there is one. */
  clock: SteppedClock;
  postgres?: Awaited<ReturnType<typeof startPostgres>>;
}

interface InstallationOptions {
  store: StoreName;
  /** The built `tripline.js`. */
  cli: string;
  /** It holds the flows in `flows`. */
  folder: string;
  ports: number[];
  events: number;
  records: Records;
}

/** The service under test with its store. Every setting that does not say where things are is the default. */
export async function install(options: InstallationOptions, cleanup: AsyncDisposableStack): Promise<Installation> {
  const { store, cli, folder, ports, events, records } = options;
  const disk = cleanup.use(await mountDisk(join(folder, "disk"), BASE_BYTES + events * BYTES_PER_EVENT));
  const clock = new SteppedClock(join(folder, "clock"));

  function startNode(name: string, port: number, ownClock: SteppedClock, flags: string[]): Node {
    const env = { PATH: process.env.PATH ?? "", AWS_EC2_METADATA_DISABLED: "true", TRIPLINE_TOKEN: TOKEN };
    const node = new Node({
      name,
      port,
      args: [cli, "serve", "--flows", join(folder, "flows"), ...flags],
      env: { ...env, ...ownClock.nodeEnv, ENV_NODE: name },
      logFile: join(folder, `${name}.log`),
      onCrash: (detail) => records.add("mishaps", { what: `${name} crashed`, detail }),
    });
    return cleanup.use(node);
  }

  if (store === "sqlite") {
    const node = startNode("node-1", ports[0], clock, ["--data", join(disk.folder, "data")]);
    return { disk, clock, members: [{ node, clock }] };
  }

  const env = await clock.nativeEnv();
  const postgres = cleanup.use(await startPostgres({ within: disk.folder, env, settings: { fsync: "on" } }));
  const members: Member[] = [];
  for (const [index, port] of ports.entries()) {
    const name = `node-${index + 1}`;
    const link = cleanup.use(await startFaultProxy(postgres.port));
    const ownClock = new SteppedClock(join(folder, `${name}.clock`));
    const shared = ["--database", throughPort(postgres.url, link.port), "--storage", join(folder, "storage")];
    const node = startNode(name, port, ownClock, [...shared, "--data", join(folder, name)]);
    members.push({ node, clock: ownClock, link });
  }
  return { disk, clock, postgres, members };
}
