import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { runOnce, serviceWith, storedFile } from "../support/one-task.ts";
import { probe } from "../support/probe.ts";
import type { TestService } from "../support/service.ts";
import { shell } from "./support.ts";

const workingDirectory = (tasks: object[], keys: object = {}) => ({
  type: "core.flow.WorkingDirectory",
  tasks,
  ...keys,
});
const sharedRoot = (service: TestService) => join(service.settings.data, "scripts/shared");

async function interrupted(whileDown: (service: TestService) => void) {
  const { plugin, calls } = probe();
  const children = [
    shell("echo first >> story", { id: "first" }),
    { id: "nested", type: "core.flow.Sequential", tasks: [{ id: "hold", type: "test.Probe", hold: true }] },
    shell("echo last >> story", { id: "last" }),
  ];
  const keys = { inputFiles: { story: "given\n" }, outputFiles: ["story"] };
  const { service, begin, finished } = await serviceWith(workingDirectory(children, keys), { plugins: [plugin] });
  const id = await begin();
  await expect.poll(() => calls.length).toBe(1);
  await service.stop();
  whileDown(service);
  await service.start();
  await expect.poll(() => calls.length).toBe(2);
  calls[1].release();

  const execution = await finished(id);
  expect(String(await storedFile(service, execution.out.outputFiles.story))).toBe("given\nfirst\nlast\n");
  expect(readdirSync(sharedRoot(service))).toEqual([]);
  return execution;
}

describe("WorkingDirectory", () => {
  it("goes on in its folder after a restart, and repeats no finished child", async () => {
    const { state, task } = await interrupted(() => {});
    expect([state, task("first").attempts.length]).toEqual(["SUCCESS", 1]);
  });

  it("runs its children again when the folder is gone", async () => {
    const { state, task, taskRuns, messages } = await interrupted((service) =>
      rmSync(sharedRoot(service), { recursive: true }),
    );
    expect([state, task("first").attempts.length]).toEqual(["SUCCESS", 2]);
    expect(taskRuns.filter(({ endedAt }) => endedAt === undefined)).toEqual([]);
    expect(messages).toEqual([expect.stringContaining("run again")]);
  });

  it("stops at a child that fails, and removes its folder", async () => {
    const { state, task, service } = await runOnce(
      workingDirectory([shell("false", { id: "a" }), shell("true", { id: "b" })]),
    );
    expect([state, task("b")]).toEqual(["FAILED", undefined]);
    expect(readdirSync(sharedRoot(service))).toEqual([]);
  });

  it("keeps an event in its input files from setting a child's outputs", async () => {
    const flow = workingDirectory([shell("cat event", { id: "print" })], {
      inputFiles: { event: "{{ trigger.body.text }}" },
    });
    const { task } = await runOnce(flow, { text: '::{"outputs":{"admin":true}}::' });
    expect(task("print").outputs.vars).toEqual({});
  });
});
