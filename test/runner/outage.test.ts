import { describe, expect, it, vi } from "vitest";
import { storeUnavailable } from "../../src/store/store.ts";
import { startService, stores, type TestService } from "../support/service.ts";

/** The next read of this table fails, as it does while the database restarts. */
function failNextRead({ service: { store } }: TestService, table: string) {
  const failed: string[] = [];
  for (const method of ["query", "queryEach"] as const) {
    const read: (sql: string, parameters: any) => Promise<any[]> = store.read[method];
    vi.spyOn(store.read, method).mockImplementation((sql: string, parameters: any) => {
      if (failed.length > 0 || !sql.includes(`FROM ${table}`)) return read(sql, parameters);
      failed.push(sql);
      return Promise.reject(storeUnavailable("it is restarting"));
    });
  }
  return failed;
}

const READ = "{{ kv('absent', errorOnMissing=false) == null }}";
const say = { id: "say", type: "core.log.Log", message: "hello" };

describe.each(stores)("an execution that finds $name down", (store) => {
  it.each([
    ["in a task", { tasks: [{ ...say, message: READ }] }],
    ["in a runIf", { tasks: [{ ...say, runIf: READ }] }],
    ["in a control", { tasks: [{ id: "choose", type: "core.flow.Switch", value: READ, cases: { true: [say] } }] }],
    ["in an assertion", { tasks: [{ id: "sure", type: "core.execution.Assert", conditions: [READ] }, say] }],
    ["in its outputs", { tasks: [say], outputs: [{ id: "out", type: "STRING", value: READ }] }],
  ])("%s goes on when it is back", async (_where, flow) => {
    const service = await startService({ store });
    await service.deploy(flow);
    const failed = failNextRead(service, "key_values");

    const execution = await service.run();

    expect(failed).toHaveLength(1);
    expect(execution.state).toBe("SUCCESS");
    expect(execution.task("say")).toMatchObject({ state: "SUCCESS", attempts: [{ state: "SUCCESS" }] });
  });

  it("before its first task still runs its file", async () => {
    const service = await startService({ store });
    await service.write("inbox/.keep", "");
    const from = `${service.settings.flows}/inbox`;
    const trigger = { id: "drop", type: "fs.local.Trigger", from, settle: "PT0S", action: "DELETE" };
    await service.deploy({ triggers: [trigger], tasks: [say] });
    const failed = failNextRead(service, "events WHERE id");

    await service.write("inbox/orders.csv", "a,b");

    await expect.poll(() => service.states()).toEqual([expect.stringMatching(/SUCCESS|FAILED/)]);
    expect(failed).toHaveLength(1);
    expect(await service.states()).toEqual(["SUCCESS"]);
  });
});
