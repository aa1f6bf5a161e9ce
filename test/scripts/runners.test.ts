import { expect, it } from "vitest";
import { stringify } from "yaml";
import { runOnce } from "../support/one-task.ts";
import { startService } from "../support/service.ts";
import { shell } from "./support.ts";

// The tests' environment points both clients at no engine.
it("fails a script that names an image when no engine answers, and names the way out", async () => {
  expect((await runOnce(shell("true", { containerImage: "alpine" }))).error).toMatch(/alpine.*--task-runner process/);
});

it("refuses an enterprise task runner by name, and offers the two that exist", async () => {
  await using service = await startService();
  const taskRunner = { type: "io.kestra.plugin.ee.kubernetes.runner.Kubernetes", namespace: "jobs" };
  await service.write(
    "flow.yaml",
    stringify({ id: "flow", namespace: "test", tasks: [shell("true", { id: "a", taskRunner })] }),
  );
  const problems = JSON.stringify(service.service.flows.problems());
  expect(problems).toMatch(/ee\.kubernetes.*enterprise.*core\.runner\.Process/);
});
