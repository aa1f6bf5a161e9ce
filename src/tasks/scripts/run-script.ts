import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { flowKey } from "../../model/execution.ts";
import { newId } from "../../model/ids.ts";
import type { Data } from "../../model/value.ts";
import type { TaskContext } from "../../plugin/task.ts";
import { TaskError } from "../../plugin/task-error.ts";
import { runContainer } from "./container/run-container.ts";
import type { ContainerOptions } from "./container/runner-fields.ts";
import { collectFiles, OWN_PREFIX } from "./folder/collect.ts";
import { createLayout, discard } from "./folder/layout.ts";
import { dataGivenTo, recordDataGiven } from "./folder/shared-data.ts";
import { stageFiles } from "./folder/stage.ts";
import { JobBuilder } from "./job-builder.ts";
import { GivenData } from "./output/given-data.ts";
import { OUTPUTS_VARIABLE, readOutputsFile } from "./output/outputs-file.ts";
import { ScriptOutput } from "./output/script-output.ts";
import { createSlots } from "./process/slots.ts";
import { runLocal } from "./run-local.ts";
import type { ScriptConfig } from "./script-fields.ts";

/** What one kind of script task adds to the steps that all share. */
export interface ScriptKind {
  /** For a Docker task runner that names no image. */
  defaultImage: string;
  compose(job: JobBuilder): Promise<void>;
}

export async function runScript(context: TaskContext<ScriptConfig>, kind: ScriptKind): Promise<Data> {
  const { host, info } = context;
  const flow = flowKey(info.namespace, info.flowId);
  const id = newId(host.clock.now());
  const folder = info.sharedFolder ?? join(host.shared(createLayout).work, id);

  const slots = host.shared(createSlots);
  await context.queued(slots.acquire(flow, context.onAbort));
  try {
    if (!info.sharedFolder) await mkdir(folder);
    return await runInFolder(context, kind, id, folder);
  } finally {
    slots.release(flow);
    // The next task need not wait for this. If the service stops first, `recover` finishes it.
    if (!info.sharedFolder) void discard(host, folder);
  }
}

async function runInFolder(
  context: TaskContext<ScriptConfig>,
  kind: ScriptKind,
  id: string,
  folder: string,
): Promise<Data> {
  const { config, host, info, log } = context;
  const container = containerOf(context, kind);
  const given = info.sharedFolder ? await dataGivenTo(folder) : new GivenData();
  const stage = { context, folder, given };
  await stageFiles(stage);

  const builder = new JobBuilder(id, stage, container?.image);
  const outputsFile = join(folder, `${OWN_PREFIX}${id}-outputs.json`);
  builder.addDefaults({ [OUTPUTS_VARIABLE]: outputsFile });
  if (config.env) await builder.addVariables(await builder.render(config.env));
  await kind.compose(builder);
  const job = await builder.build();
  if (info.sharedFolder) await recordDataGiven(folder, given, id);

  const output = new ScriptOutput(log, given, host.settings.maxValueSize);
  const exitCode = await (container ? runContainer(context, job, container, output) : runLocal(context, job, output));
  const written = await readOutputsFile(outputsFile, host.settings).catch((error: unknown) => {
    // A script that fails may leave the file half written, and its own failure says more.
    if (exitCode === 0) throw error;
    return {};
  });
  const outputs = { exitCode, vars: written ?? output.vars, outputFiles: await collectFiles(context, folder) };

  if (exitCode !== 0) {
    const problem = `The script exited with code ${exitCode}${output.lastError ? `: ${output.lastError}` : "."}`;
    throw new TaskError("script.failed", { problem, outputs });
  }
  if (output.overflowed && !written) {
    throw new TaskError("script.outputs-too-large", {
      problem: `The script printed a ::{...}:: line over the limit of ${host.settings.maxValueSize} bytes for a value (--max-value-size).`,
      fix: "Write the data to a file, and name it in outputFiles.",
      outputs,
    });
  }
  return outputs;
}

function containerOf({ config, host }: TaskContext<ScriptConfig>, kind: ScriptKind): ContainerOptions | undefined {
  const { taskRunner, containerImage } = config;
  if (host.settings.taskRunner === "process" || taskRunner?.type === "core.runner.Process") return undefined;
  if (!taskRunner && !containerImage) return undefined;
  return { ...taskRunner, image: taskRunner?.image ?? containerImage ?? kind.defaultImage };
}
