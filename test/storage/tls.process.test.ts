import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdir, writeFile } from "node:fs/promises";
import type { IncomingMessage } from "node:http";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, it, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { runCli } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";

/** Neither Entra nor a MinIO that asks for client certificates can be had here, so these tests use stand-ins. */
async function tlsServer(answer: (request: IncomingMessage, origin: string) => Promise<object | string>, options = {}) {
  const make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout -";
  const pem = execFileSync("openssl", [...make.split(" "), "-addext", "subjectAltName=IP:127.0.0.1"], {
    stdio: "pipe",
  }).toString();
  const server = createServer({ key: pem, cert: pem, ca: pem, ...options }, async (request, response) => {
    const body = await answer(request, origin);
    const type = typeof body === "string" ? "application/xml" : "application/json";
    response.writeHead(200, { "content-type": type }).end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const origin = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { origin, pem };
}

async function runTask(task: object, env: (folder: string) => Promise<Record<string, string>> = async () => ({})) {
  const cwd = scratchFolder();
  await mkdir(join(cwd, "flows"));
  await writeFile(
    join(cwd, "flows/flow.yaml"),
    stringify({ id: "flow", namespace: "test", tasks: [{ id: "list", ...task }] }),
  );
  return runCli(["run", "flows/flow.yaml"], { cwd, env: await env(cwd) });
}

it("signs in to Azure as an Entra application", async () => {
  const seen = { tokenRequest: "", authorization: "" };
  const { origin, pem } = await tlsServer(async (request, origin) => {
    const authority = `${origin}/adfs`;
    if (request.url?.includes("openid-configuration")) {
      return {
        issuer: authority,
        authorization_endpoint: `${authority}/authorize`,
        token_endpoint: `${authority}/token`,
        jwks_uri: authority,
      };
    }
    if (request.method === "POST") {
      seen.tokenRequest = await text(request);
      return { token_type: "Bearer", expires_in: 3600, access_token: "the-token" };
    }
    seen.authorization = request.headers.authorization ?? "";
    return "<EnumerationResults><Blobs/></EnumerationResults>";
  });
  // With this tenant the SDK trusts its authority without asking Microsoft. The dead proxy makes sure of it.
  const identity = { tenantId: "adfs", clientId: "application", clientSecret: "the-secret" };
  const task = { type: "azure.storage.blob.List", endpoint: `${origin}/shop`, container: "orders", ...identity };
  const { code } = await runTask(task, async (folder) => {
    await writeFile(join(folder, "ca.pem"), pem);
    const onlyLoopback = { HTTPS_PROXY: "http://127.0.0.1:1", NO_PROXY: "127.0.0.1" };
    return { NODE_EXTRA_CA_CERTS: join(folder, "ca.pem"), AZURE_AUTHORITY_HOST: origin, ...onlyLoopback };
  });

  expect(code).toBe(0);
  expect(seen).toEqual({
    tokenRequest: expect.stringContaining("client_secret=the-secret"),
    authorization: "Bearer the-token",
  });
});

it("reaches MinIO with a private authority and a client certificate, and refuses an unknown authority", async () => {
  const { origin, pem } = await tlsServer(async () => "<ListBucketResult></ListBucketResult>", { requestCert: true });
  const task = { type: "minio.List", endpoint: origin, bucket: "orders", clientPem: pem };
  const [trusting, wary] = await Promise.all([runTask({ ...task, caPem: pem }), runTask(task)]);

  expect([trusting.code, wary.code]).toEqual([0, 1]);
  expect(wary.stdout + wary.stderr).toContain("self-signed certificate");
});
