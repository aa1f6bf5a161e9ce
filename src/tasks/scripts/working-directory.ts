import { z } from "zod";
import { newId } from "../../model/ids.ts";
import { describeError } from "../../model/problem.ts";
import { type FinalState, succeeded, worst } from "../../model/states.ts";
import type { Data, Value } from "../../model/value.ts";
import { type ControlContext, defineControl } from "../../plugin/control.ts";
import { childTask } from "../../plugin/fields.ts";
import { collectFiles } from "./folder/collect.ts";
import { fileFields, outputFilesField } from "./folder/file-fields.ts";
import { type Saved, SharedFolder } from "./folder/shared-folder.ts";

const config = fileFields.extend({ tasks: z.array(childTask()).min(1).describe("The tasks that share the folder.") });

type Context = ControlContext<z.output<typeof config>>;

/** Kept in place of changes that could not be saved, and of all later ones, which would be of no use without them. */
const NOT_SAVED = false;

interface Result extends Data {
  state: FinalState;
  outputs: Data;
}

export const workingDirectory = defineControl({
  type: "core.flow.WorkingDirectory",
  summary: "Runs tasks in order, with one working directory for all their scripts.",
  config,
  output: z.object({ outputFiles: outputFilesField }),
  examples: [
    {
      title: "Unpack an archive, then work on its files",
      config: {
        inputFiles: { "orders.tar": "{{ trigger.object.uri }}" },
        outputFiles: ["all.csv"],
        tasks: [
          { id: "unpack", type: "scripts.shell.Commands", commands: ["mkdir parts", "tar -xf orders.tar -C parts"] },
          { id: "join", type: "scripts.shell.Commands", commands: ["cat parts/*.csv > all.csv"] },
        ],
      },
    },
  ],
  container: true,
  // The folder went when it ended.
  onRestart: "afresh",

  async run(context) {
    const { host, once, recall } = context;
    const folder = new SharedFolder(context, await once("id", () => newId(host.clock.now())));
    try {
      return recall<Result>("result") ?? (await runIn(folder, context));
    } finally {
      await discard(folder, context);
    }
  },

  async onKill(context) {
    const id = context.recall<string>("id");
    if (id) await discard(new SharedFolder(context, id), context);
  },
});

async function discard(folder: SharedFolder, { once, stored }: Context): Promise<void> {
  // A node that has lost the execution cannot store this, and so leaves the saved changes to the one that has it.
  await once("ended", () => true);
  await stored();
  await once("discarded", () => folder.discard().then(() => true));
}

async function runIn(folder: SharedFolder, context: Context): Promise<Result> {
  const { config, once, run } = context;
  await bringHere(folder, context);
  let state: FinalState = "SUCCESS";
  for (const [position, task] of config.tasks.entries()) {
    if (position > 0) await once(`saved-${position - 1}`, () => save(folder, context, position - 1));
    state = worst(state, await run([task], { sharedFolder: folder.path }));
    if (!succeeded(state)) break;
  }
  return once("result", async () => {
    const outputFiles = state === "KILLED" ? {} : await collectFiles(context, folder.path);
    return { state, outputs: { outputFiles } };
  });
}

/** The copy only matters if the folder is lost, so a file that cannot be read is no reason to fail. */
async function save(folder: SharedFolder, context: Context, position: number): Promise<Saved | typeof NOT_SAVED> {
  if (context.recall(`saved-${position - 1}`) === NOT_SAVED) return NOT_SAVED;
  try {
    return await folder.save(position);
  } catch (error) {
    context.signal.throwIfAborted();
    const risk = `If it is lost, the tasks from "${context.config.tasks[position]?.id}" on run again.`;
    context.log("WARN", `The working directory could not be copied to storage. ${risk} ${describeError(error)}`);
    return NOT_SAVED;
  }
}

/** Makes the folder as it was last saved, unless its latest copy is on this node. */
async function bringHere(folder: SharedFolder, context: Context): Promise<void> {
  const copies = recallAll<string>(context, "copy");
  const latest = copies.at(-1);
  if (latest && folder.isHere(latest)) return;

  const saved = recallAll<Saved | typeof NOT_SAVED>(context, "saved").filter((changes) => changes !== NOT_SAVED);
  for (const task of context.config.tasks.slice(saved.length)) {
    if (!context.restartChild(task)) continue;
    const why = "The working directory is not on this machine, and the changes that it made there were not saved.";
    context.log("WARN", `The task "${task.id}" runs again. ${why}`);
  }
  await context.once(`copy-${copies.length}`, () => folder.make(saved));
}

function recallAll<T extends Value>({ recall }: Context, name: string): T[] {
  const kept: T[] = [];
  for (let next = recall<T>(`${name}-0`); next !== undefined; next = recall<T>(`${name}-${kept.length}`)) {
    kept.push(next);
  }
  return kept;
}
