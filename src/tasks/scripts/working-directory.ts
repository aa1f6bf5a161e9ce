import { z } from "zod";
import { newId } from "../../model/ids.ts";
import { type FinalState, succeeded, worst } from "../../model/states.ts";
import type { Data } from "../../model/value.ts";
import { type ControlContext, defineControl } from "../../plugin/control.ts";
import { childTask } from "../../plugin/fields.ts";
import { collectFiles } from "./folder/collect.ts";
import { fileFields, outputFilesField } from "./folder/file-fields.ts";
import { type Saved, SharedFolder } from "./folder/shared-folder.ts";

const config = fileFields.extend({ tasks: z.array(childTask()).min(1).describe("The tasks that share the folder.") });

type Context = ControlContext<z.output<typeof config>>;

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
    if (position > 0) await once(`saved-${position - 1}`, () => folder.save(position - 1));
    state = worst(state, await run([task], { sharedFolder: folder.path }));
    if (!succeeded(state)) break;
  }
  return once("result", async () => {
    const outputFiles = state === "KILLED" ? {} : await collectFiles(context, folder.path);
    return { state, outputs: { outputFiles } };
  });
}

/** Makes the folder as the finished children left it, unless its latest copy is on this node. */
async function bringHere(folder: SharedFolder, context: Context): Promise<void> {
  const copies = recallAll<string>(context, "copy");
  const latest = copies.at(-1);
  if (latest && folder.isHere(latest)) return;

  const saved = recallAll<Saved>(context, "saved");
  const underWay = context.config.tasks[saved.length];
  if (underWay && context.restartChild(underWay)) {
    const why = "The working directory is not on this machine, and the changes that it made there were not yet saved.";
    context.log("WARN", `The task "${underWay.id}" runs again. ${why}`);
  }
  await context.once(`copy-${copies.length}`, () => folder.make(saved));
}

function recallAll<T extends Saved>({ recall }: Context, name: string): T[] {
  const kept: T[] = [];
  for (let next = recall<T>(`${name}-0`); next !== undefined; next = recall<T>(`${name}-${kept.length}`)) {
    kept.push(next);
  }
  return kept;
}
