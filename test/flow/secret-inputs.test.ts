import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { createVaults } from "../../src/app/vault.ts";
import { scratchFolder } from "../support/scratch.ts";
import { startService } from "../support/service.ts";

const PASSWORD = "correct-horse-battery";
const inputs = [{ id: "db.password", type: "SECRET" }];
const tasks = [
  { id: "use", type: "core.log.Log", message: "{{ inputs.db.password }} has {{ inputs.db.password | length }}" },
];

describe("a SECRET input", () => {
  it("reaches templates, but neither the log nor the disk", async () => {
    await using service = await startService();
    await service.deploy({ inputs, tasks });
    const execution = await service.run({ "db.password": PASSWORD });

    expect(execution.messages).toEqual(["****** has 21"]);
    const files = readdirSync(service.settings.data, { withFileTypes: true }).filter((entry) => entry.isFile());
    expect(files.filter(({ name }) => readFileSync(join(service.settings.data, name)).includes(PASSWORD))).toEqual([]);
  });

  it("can be given again as it was stored, also after a restart", async () => {
    await using service = await startService();
    await service.deploy({ inputs, tasks });
    const first = await service.run({ "db.password": PASSWORD });
    await service.restart();
    expect((await service.run(first.inputs)).messages).toEqual(["****** has 21"]);
  });

  it("cannot be opened by another flow", async () => {
    await using service = await startService();
    await service.deploy({ inputs, tasks }, { id: "other", inputs, tasks });
    const first = await service.run({ "db.password": PASSWORD });
    await expect(service.run(first.inputs, "test/other")).rejects.toThrow(/for another flow/);
  });

  it.each([
    ["the key that they are given", { TRIPLINE_ENCRYPTION_KEY: "shared" }, "another token"],
    ["their token, when they are given no key", {}, "token"],
    ["the earlier token as their key", { TRIPLINE_ENCRYPTION_KEY: "token" }, "another token"],
  ])("is opened by all the nodes of a database with %s", (_, env, token) => {
    const vault = (env, token) =>
      createVaults({ data: scratchFolder(), database: "postgres://localhost/db", token }, env)("test/flow");
    const sealed = vault(env.TRIPLINE_ENCRYPTION_KEY === "shared" ? env : {}, "token").seal(PASSWORD);

    expect(vault(env, token).open(sealed)).toBe(PASSWORD);
    expect(() => vault({}, "a stranger's").open(sealed)).toThrow(/another key/);
  });
});

describe("a SECRET output", () => {
  it("is stored encrypted, and a parent flow reads it masked", async () => {
    await using service = await startService();
    const token = "outputs.call.outputs.token";
    await service.deploy(
      { id: "child", outputs: [{ id: "token", type: "SECRET", value: "{{ 'token-' ~ 12345 }}" }] },
      {
        tasks: [
          { id: "call", type: "core.flow.Subflow", namespace: "test", flowId: "child" },
          { id: "use", type: "core.log.Log", message: `{{ ${token} }} has {{ ${token} | length }}` },
        ],
      },
    );
    expect((await service.run()).messages).toContain("****** has 11");
    expect((await service.executions("test/child"))[0].outputs).toMatch(/"token":"encrypted:/);
  });
});
