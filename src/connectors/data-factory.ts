import { z } from "zod";
import { toJson } from "../model/json.ts";
import { TriplineError } from "../model/problem.ts";
import type { Data } from "../model/value.ts";
import type { Host } from "../plugin/ports.ts";
import { entraFields, entraIdentity } from "./azure.ts";
import { cachedClient, settingsOf } from "./client-cache.ts";
import { cloudRequest, requestTimeoutField } from "./cloud-request.ts";
import { fetchText } from "./http/fetch-text.ts";

export const factoryFields = {
  subscriptionId: z.string().min(1).optional().describe("The factory's subscription."),
  resourceGroupName: z.string().min(1).optional().describe("Its resource group."),
  factoryName: z.string().min(1).optional().describe("Its name."),
  workspaceName: z
    .string()
    .regex(/^[a-z0-9-]+$/i, "Give the workspace's name alone.")
    .optional()
    .describe("In place of those three: a Synapse workspace."),
  endpoint: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe("For a cloud other than the public one: its management address, or the workspace's."),
  ...entraFields,
  accessToken: z.string().min(1).optional().describe("A bearer token, in place of signing in."),
  requestTimeout: requestTimeoutField.describe("Longest wait for an answer."),
};

export type FactoryConfig = z.output<z.ZodObject<typeof factoryFields>>;

const replyBody = z.object({
  runId: z.string().optional(),
  status: z.string().optional(),
  message: z.string().nullish(),
  error: z.object({ message: z.string() }).optional(),
});

export interface FactoryReply {
  code: number;
  runId?: string;
  status?: string;
  message: string;
}

/** The calls that Data Factory and Synapse have in common. Any status is a reply; only silence is an error. */
export class Factory {
  private readonly base: string;
  private readonly audience: string;
  private readonly apiVersion: string;

  constructor(
    private readonly host: Host,
    private readonly config: FactoryConfig,
  ) {
    const { workspaceName, subscriptionId, resourceGroupName, factoryName, endpoint } = config;
    if (workspaceName) {
      this.base = new URL(endpoint ?? `https://${workspaceName}.dev.azuresynapse.net`).origin;
      this.audience = this.base.replace(`//${workspaceName.toLowerCase()}.`, "//");
      this.apiVersion = "2020-12-01";
      return;
    }
    if (!subscriptionId || !resourceGroupName || !factoryName) throw unnamedFactory();
    this.audience = new URL(endpoint ?? "https://management.azure.com").origin;
    const group = ["subscriptions", subscriptionId, "resourceGroups", resourceGroupName];
    this.base = this.audience + pathOf([...group, "providers", "Microsoft.DataFactory", "factories", factoryName]);
    this.apiVersion = "2018-06-01";
  }

  private async signIn(): Promise<string> {
    const { host, config, audience } = this;
    if (config.accessToken) return config.accessToken.trim();
    const identity = await cachedClient(host, ["entra", settingsOf(entraFields, config)], () => entraIdentity(config));
    const granted = await cloudRequest("sign in to Azure", { timeout: config.requestTimeout }, (abortSignal) =>
      identity.getToken(`${audience}/.default`, { abortSignal }),
    );
    return granted?.token ?? "";
  }

  /** Gives the call that starts the run. All that can fail without starting one has been done by then. */
  async prepareRun(pipeline: string, parameters: Data): Promise<() => Promise<FactoryReply>> {
    const path = pathOf(["pipelines", pipeline, "createRun"]);
    const token = await this.signIn();
    return () => this.send(token, "POST", path, toJson(parameters));
  }

  async getRun(runId: string): Promise<FactoryReply> {
    return this.send(await this.signIn(), "GET", pathOf(["pipelineruns", runId]));
  }

  /** The pipelines that the run has started are cancelled too. By default Azure lets them go on. */
  async cancelRun(runId: string): Promise<FactoryReply> {
    const path = `${pathOf(["pipelineruns", runId, "cancel"])}?isRecursive=true`;
    return this.send(await this.signIn(), "POST", path, "{}");
  }

  private async send(token: string, method: string, path: string, body?: string): Promise<FactoryReply> {
    const url = new URL(this.base + path);
    url.searchParams.set("api-version", this.apiVersion);
    const request = {
      url: url.href,
      method,
      headers: { authorization: `Bearer ${token}` },
      contentType: "application/json",
      body,
      options: { followRedirects: false },
    };
    const reply = await fetchText(this.host, request, AbortSignal.timeout(this.config.requestTimeout));
    const { runId, status, message, error } = readBody(reply.body);
    return { code: reply.code, runId, status, message: error?.message ?? message ?? "" };
  }
}

export function unnamedFactory(): TriplineError {
  return new TriplineError("datafactory.unnamed", {
    problem: "The factory is not named.",
    fix: 'Set "subscriptionId", "resourceGroupName" and "factoryName", or for Synapse "workspaceName".',
  });
}

function pathOf(segments: string[]): string {
  const dots = segments.find((segment) => /^\.+$/.test(segment));
  if (dots) throw new TriplineError("datafactory.bad-name", { problem: `"${dots}" is not a name.` });
  return segments.map((segment) => `/${encodeURIComponent(segment)}`).join("");
}

function readBody(text: string): z.output<typeof replyBody> {
  try {
    return replyBody.parse(JSON.parse(text));
  } catch {
    // A gateway on the way answers in HTML.
    return { message: text.slice(0, 200) };
  }
}
