import { generateKeyPairSync } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Agent, request } from "undici";
import { probePort, scratchFolder, startDaemon } from "../../support/servers/daemon.ts";
import { freePort } from "../../support/servers/free-port.ts";
import { locate } from "../../support/servers/programs.ts";

const TOKEN = "a-token-for-tests";

async function startEtcd() {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const daemon = await startDaemon({
    command: await locate("etcd"),
    args: [
      "--unsafe-no-fsync",
      `--listen-client-urls=${url}`,
      `--advertise-client-urls=${url}`,
      `--listen-peer-urls=http://127.0.0.1:${await freePort()}`,
    ],
    folder: await scratchFolder("etcd"),
    probe: () => probePort(port),
  });
  return { ...daemon, url };
}

/** A real API server with no nodes: it checks and stores objects, and runs nothing. */
export async function startKubernetes() {
  const etcd = await startEtcd();
  const folder = await scratchFolder("kubernetes");
  const port = await freePort();
  const server = `https://127.0.0.1:${port}`;
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const kubeconfig = {
    "current-context": "test",
    contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
    clusters: [{ name: "test", cluster: { server, "insecure-skip-tls-verify": true } }],
    users: [{ name: "test", user: { token: TOKEN } }],
  };
  await writeFile(join(folder, "key.pem"), privateKey.export({ type: "pkcs1", format: "pem" }));
  await writeFile(join(folder, "tokens.csv"), `${TOKEN},test,1,system:masters`);
  await writeFile(join(folder, "kubeconfig"), JSON.stringify(kubeconfig), { mode: 0o600 });

  const dispatcher = new Agent({ connect: { rejectUnauthorized: false } });
  async function ask(path: string, create?: object): Promise<string> {
    const { statusCode, body } = await request(server + path, {
      dispatcher,
      method: create ? "POST" : "GET",
      headers: { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" },
      body: JSON.stringify(create),
    });
    const text = await body.text();
    if (statusCode >= 300) throw new Error(text);
    return text;
  }

  const apiServer = await startDaemon({
    command: await locate("kubernetes"),
    args: [
      "--bind-address=127.0.0.1",
      "--advertise-address=127.0.0.1",
      "--endpoint-reconciler-type=none",
      `--secure-port=${port}`,
      `--etcd-servers=${etcd.url}`,
      "--cert-dir=certificates",
      "--token-auth-file=tokens.csv",
      "--service-cluster-ip-range=10.0.0.0/24",
      `--service-account-issuer=${server}`,
      "--service-account-key-file=key.pem",
      "--service-account-signing-key-file=key.pem",
    ],
    folder,
    probe: () => ask("/readyz"),
  });

  return {
    kubeconfig: join(folder, "kubeconfig"),
    ask,
    async [Symbol.asyncDispose]() {
      await dispatcher.destroy();
      await apiServer[Symbol.asyncDispose]();
      await etcd[Symbol.asyncDispose]();
    },
  };
}
