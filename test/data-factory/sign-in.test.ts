import { expect, it, vi } from "vitest";
import { runOnce } from "../support/one-task.ts";
import { startFactory } from "./stand-in.ts";

// The token says what was asked of Entra. Signing in itself is tested with the storage tasks, which share it.
vi.mock("@azure/identity", () => ({
  DefaultAzureCredential: undefined,
  ClientSecretCredential: class {
    application: string[];
    constructor(...application: string[]) {
      this.application = application;
    }
    async getToken(scope: string) {
      if (this.application.includes("wrong")) throw new Error("The secret has expired.");
      return { token: [...this.application, scope].join() };
    }
  },
}));

async function runWith(clientSecret: string) {
  const { connection, starts } = await startFactory();
  const { endpoint } = connection;
  const names = { subscriptionId: "sub", resourceGroupName: "data", factoryName: "shop", pipelineName: "load" };
  const identity = { tenantId: "tenant", clientId: "application", clientSecret };
  return {
    endpoint,
    starts,
    ...(await runOnce({ type: "azure.datafactory.CreateRun", endpoint, ...names, ...identity })),
  };
}

it("calls with an application's token for the management address", async () => {
  const { endpoint, starts } = await runWith("right");

  expect(starts).toMatchObject([
    { headers: { authorization: `Bearer tenant,application,right,${endpoint}/.default` } },
  ]);
});

it("leaves no doubt that nothing started when it cannot sign in", async () => {
  const { error, starts } = await runWith("wrong");

  expect(error).toMatch(/^Could not sign in to Azure: The secret has expired/);
  expect(starts).toEqual([]);
});
