import { randomUUID } from "node:crypto";
import { dirname, join } from "node:path";
import pg from "pg";
import { scratchFolder, startDaemon, unprivileged } from "./daemon.ts";
import { freePort } from "./free-port.ts";
import { locate, run } from "./programs.ts";

const USER = "tripline";
const PASSWORD = "a-password-for-tests";

interface PostgresOptions {
  /** Accepts only TLS, with a self-signed certificate for `localhost` that is kept at `certificate`. */
  tls?: boolean;
  settings?: Record<string, string | number>;
  env?: Record<string, string>;
  /** The folder in which it makes its own. */
  within?: string;
}

/** A server with one superuser, whose `url` holds its password. It does not sync unless `settings` turn that on. */
export async function startPostgres({ tls = false, settings = {}, env, within }: PostgresOptions = {}) {
  const initdb = await locate("postgres");
  const port = await freePort();
  const folder = await scratchFolder("postgres", unprivileged, within);
  const shell = (script: string) => run("sh", ["-ec", script], { cwd: folder, ...unprivileged });

  // Text sorts by a language's rules, as on most real servers, so that a query that counts on byte order shows up.
  await shell(`
    echo ${PASSWORD} > password
    '${initdb}' -D data -U ${USER} --pwfile password --auth scram-sha-256 --no-sync \
      --encoding UTF8 --locale C --locale-provider icu --icu-locale en-US`);
  if (tls) {
    await shell(`
      openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost -addext subjectAltName=DNS:localhost \
        -keyout data/server.key -out data/server.crt
      echo 'hostssl all all 127.0.0.1/32 scram-sha-256' > data/pg_hba.conf`);
  }

  const allSettings = {
    port,
    listen_addresses: "127.0.0.1",
    unix_socket_directories: "",
    max_connections: 300,
    fsync: "off",
    ssl: tls ? "on" : "off",
    ...settings,
  };
  const url = `postgres://${USER}:${PASSWORD}@127.0.0.1:${port}/postgres`;
  const daemon = await startDaemon({
    command: join(dirname(initdb), "postgres"),
    args: ["-D", "data", ...Object.entries(allSettings).map(([name, value]) => `--${name}=${value}`)],
    folder,
    env,
    user: unprivileged,
    // Its "immediate" stop: as abrupt as a crash, but it frees its shared memory.
    stopSignal: "SIGQUIT",
    probe: () => queryOnce(tls ? `${url}?sslmode=no-verify` : url, "select 1"),
  });
  const dataFolder = join(folder, "data");
  return { ...daemon, port, url, dataFolder, certificate: join(dataFolder, "server.crt") };
}

/** An empty database on that server, dropped on disposal. */
export async function freshDatabase(server: { url: string }) {
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  await queryOnce(server.url, `create database ${name}`);
  const url = new URL(server.url);
  url.pathname = name;
  return {
    url: url.href,
    async [Symbol.asyncDispose]() {
      await queryOnce(server.url, `drop database ${name} with (force)`);
    },
  };
}

export async function queryOnce(url: string, text: string, values?: unknown[]) {
  const client = new pg.Client(url);
  // A lost connection also rejects the call that is waiting on it.
  client.on("error", () => {});
  try {
    await client.connect();
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** The same database, reached through a pooler or a proxy on another port. */
export function throughPort(url: string, port: number): string {
  return Object.assign(new URL(url), { port }).href;
}
