import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { probePort, scratchFolder, startDaemon, unprivileged } from "./daemon.ts";
import { freePort } from "./free-port.ts";
import { throughPort } from "./postgres.ts";
import { locate } from "./programs.ts";

/** PgBouncer in transaction mode, in front of the database at `url`. */
export async function startPgBouncer({ url }: { url: string }) {
  const target = new URL(url);
  const port = await freePort();
  const folder = await scratchFolder("pgbouncer", unprivileged);
  await writeFile(join(folder, "users.txt"), `"${target.username}" "${target.password}"\n`);
  const settings = [
    "[databases]",
    `* = host=${target.hostname} port=${target.port}`,
    "[pgbouncer]",
    "listen_addr = 127.0.0.1",
    `listen_port = ${port}`,
    "unix_socket_dir =",
    "auth_type = scram-sha-256",
    "auth_file = users.txt",
    "pool_mode = transaction",
    // Hands a client another server connection each time, so that anything left in a session is soon missed.
    "server_round_robin = 1",
  ];
  await writeFile(join(folder, "pgbouncer.ini"), settings.join("\n"));

  const daemon = await startDaemon({
    command: await locate("pgbouncer"),
    args: ["pgbouncer.ini"],
    folder,
    user: unprivileged,
    probe: () => probePort(port),
  });
  return { ...daemon, port, url: throughPort(url, port) };
}
