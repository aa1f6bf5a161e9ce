import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { readSettings } from "../../src/app/read-settings.ts";
import { scratchFolder } from "../support/scratch.ts";
import { lacks } from "../support/servers/lacks.ts";
import { locate, run } from "../support/servers/programs.ts";
import { startKubernetes } from "./support/kubernetes.ts";

const CHART = "infra/helm/tripline";
const FLOW = "flows/starter/hello.yaml";
const CLUSTER = { cluster: { enabled: true }, storage: "s3://files/tripline", envSecret: "settings" };

const settingsOf = ({ env }: any) =>
  readSettings({}, Object.fromEntries(env.map((each: any) => [each.name, each.value])));

describe.skipIf(await lacks("helm", "kubernetes", "etcd"))("the Helm chart", () => {
  let kubernetes: Awaited<ReturnType<typeof startKubernetes>>;

  beforeAll(async () => {
    kubernetes = await startKubernetes();
    const labels = { "pod-security.kubernetes.io/warn": "restricted" };
    await kubernetes.ask("/api/v1/namespaces", { metadata: { name: "strict", labels } });
  });

  afterAll(() => kubernetes?.[Symbol.asyncDispose]());

  async function helm(words: string[], values: object = {}) {
    const home = scratchFolder();
    const file = join(home, "values.json");
    await writeFile(file, JSON.stringify({ image: { repository: "example/tripline" }, ...values }));
    const env = { HOME: home, KUBECONFIG: kubernetes.kubeconfig, HELM_NAMESPACE: "strict" };
    return run(await locate("helm"), [...words, CHART, "--values", file], { env });
  }

  /** Fails on any warning, such as one of a pod that the strictest security profile would refuse. */
  async function install(release: string, values: object, ...flags: string[]) {
    expect((await helm(["upgrade", "--install", ...flags, release], values)).stderr).toBe("");
    return async (api: string, kind: string) =>
      JSON.parse(await kubernetes.ask(`/${api}/namespaces/strict/${kind}/${release}`));
  }

  it("passes Helm's linter, and has the package's version", async () => {
    await helm(["lint", "--strict"]);
    const { version } = JSON.parse(await readFile("package.json", "utf8"));
    expect(await readFile(join(CHART, "Chart.yaml"), "utf8")).toContain(`appVersion: ${version}\n`);
  });

  it("installs one node with a volume, its flows word for word, and time to drain", async () => {
    const values = { drainSeconds: 60, flowSecret: "secrets", env: { TRIPLINE_MAX_BODY_SIZE: 50_000_000 } };
    const get = await install("tripline", values, "--set-file", `flows.hello=${FLOW}`);

    expect((await get("api/v1", "configmaps")).data).toEqual({ "hello.yaml": await readFile(FLOW, "utf8") });
    const { spec } = await get("apis/apps/v1", "statefulsets");
    expect(spec).toMatchObject({ replicas: 1, volumeClaimTemplates: [{ metadata: { name: "data" } }] });
    const { containers, terminationGracePeriodSeconds } = spec.template.spec;
    expect(settingsOf(containers[0])).toMatchObject({ drainTimeout: 60_000, secretsDir: "/secrets", maxBodySize: 5e7 });
    expect(terminationGracePeriodSeconds).toBe(75);

    await install("tripline", { ...values, maintenance: true });
    const [stopped] = (await get("apis/apps/v1", "statefulsets")).spec.template.spec.containers;
    expect([stopped.command, stopped.livenessProbe]).toEqual([["tini", "--", "sleep", "infinity"], undefined]);
  });

  it("installs several nodes behind an Ingress, which leave one at a time", async () => {
    const ingress = { host: "tripline.example.com", tlsSecret: "certificate" };
    const podLabels = { "azure.workload.identity/use": true };
    const get = await install("tripline-many", { ...CLUSTER, ingress, podLabels, flowsConfigMap: "mine" });

    const { spec } = await get("apis/apps/v1", "deployments");
    expect(spec.replicas).toBe(3);
    expect(spec.template.spec.volumes).toContainEqual({
      name: "flows",
      configMap: expect.objectContaining({ name: "mine" }),
    });
    const settings = settingsOf(spec.template.spec.containers[0]);
    expect(settings).toMatchObject({ storage: CLUSTER.storage, publicUrl: "https://tripline.example.com" });
    expect(spec.template.metadata.labels).toMatchObject((await get("api/v1", "services")).spec.selector);
    expect((await get("apis/policy/v1", "poddisruptionbudgets")).spec.maxUnavailable).toBe(1);
    expect((await get("apis/networking.k8s.io/v1", "ingresses")).spec.tls).toHaveLength(1);
  });

  it.each([
    [{ image: { repository: "" } }, "Set image.repository"],
    [{ ...CLUSTER, envSecret: "" }, "A cluster needs envSecret"],
    [{ ...CLUSTER, storage: "/data/files" }, "A cluster needs storage"],
    [{ flows: { hello: { id: "hello" } } }, "flows.hello must be the text of a file"],
  ])("refuses %j", async (values, cause) => {
    await expect(helm(["template"], values)).rejects.toThrow(cause);
  });
});
