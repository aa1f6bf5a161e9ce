import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { probePort, scratchFolder, startDaemon } from "./daemon.ts";
import { freePort } from "./free-port.ts";
import { locate } from "./programs.ts";

const LOGIN = { username: "tester", password: "open-sesame" };
const PASSWORD_BCRYPT = "$2b$04$eXufE7co70bGAIbb7vJ8EOBgs5Q5tggQNEH9BjMoLrwvDNkbTcmcO";

/** A registry of container images that asks for a password, over plain HTTP. */
export async function startRegistry() {
  const [folder, port] = [await scratchFolder("registry"), await freePort()];
  const host = `127.0.0.1:${port}`;
  const config = {
    version: "0.1",
    http: { addr: host },
    storage: { inmemory: {} },
    auth: { htpasswd: { realm: "test", path: "passwords" } },
  };
  await writeFile(join(folder, "config.yml"), JSON.stringify(config));
  await writeFile(join(folder, "passwords"), `${LOGIN.username}:${PASSWORD_BCRYPT}\n`);
  const command = await locate("registry");
  const daemon = await startDaemon({ command, args: ["serve", "config.yml"], folder, probe: () => probePort(port) });
  return { ...daemon, ...LOGIN, host };
}
