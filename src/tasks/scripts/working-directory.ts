import { existsSync, readFileSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { newId } from "../../model/ids.ts";
import type { FinalState } from "../../model/states.ts";
import type { Data } from "../../model/value.ts";
import { type ControlContext, defineControl } from "../../plugin/control.ts";
import { childTask } from "../../plugin/fields.ts";
import { collectFiles } from "./folder/collect.ts";
import { type FileConfig, fileFields, outputFilesField } from "./folder/file-fields.ts";
import { createLayout, discard } from "./folder/layout.ts";
import { recordDataGiven } from "./folder/shared-data.ts";
import { stageFiles } from "./folder/stage.ts";
import { GivenData } from "./output/given-data.ts";

const BOOT_ID = "/proc/sys/kernel/random/boot_id";

/** The journal gets one entry each time the control is entered or resumed, and a last one with its result. */
interface Entry extends Data {
  folder: string;
  /** A folder's files are not synced, so they cannot be trusted once the machine has rebooted. */
  boot: string;
  result?: { state: FinalState; outputs: Data };
}

export const workingDirectory = defineControl({
  type: "core.flow.WorkingDirectory",
  summary: "Runs tasks in order, with one working directory for all their scripts.",
  config: fileFields.extend({ tasks: z.array(childTask()).min(1).describe("The tasks that share the folder.") }),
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
    const { config, host, once, run, stored } = context;
    const { entry, nextName } = await catchUp(context);
    try {
      if (entry.result) return entry.result;
      const state = await run(config.tasks, { sharedFolder: entry.folder });
      const { result } = await once(nextName, async () => {
        const outputFiles = state === "KILLED" ? {} : await collectFiles(context, entry.folder);
        return { ...entry, result: { state, outputs: { outputFiles } } };
      });
      return result;
    } finally {
      // Were the folder to go first, a crash in between would run the finished children again.
      await stored();
      await once(`discard-${nextName}`, () => discard(host, entry.folder).then(() => true));
    }
  },
});

/** Replays the entries of earlier visits, and adds one for this visit. */
async function catchUp(context: ControlContext<FileConfig>): Promise<{ entry: Entry; nextName: string }> {
  let entry: Entry | undefined;
  let count = 0;
  let isNew = false;
  do {
    const last = entry;
    entry = await context.once(`entry-${count++}`, () => {
      isNew = true;
      return enter(context, last);
    });
  } while (!isNew);
  return { entry, nextName: `entry-${count}` };
}

async function enter(context: ControlContext<FileConfig>, last: Entry | undefined): Promise<Entry> {
  const { host } = context;
  const boot = host.shared(readBootId);
  if (last && (last.result || (last.boot === boot && existsSync(last.folder)))) return last;
  if (last) {
    context.log("WARN", "The working directory did not survive on this machine, so its tasks run again in a new one.");
    context.restartChildren();
  }

  const id = newId(host.clock.now());
  const stage = { context, folder: join(host.shared(createLayout).shared, id), given: new GivenData() };
  await mkdir(stage.folder);
  try {
    await stageFiles(stage);
    await recordDataGiven(stage.folder, stage.given, id);
    return { folder: stage.folder, boot };
  } catch (error) {
    await discard(host, stage.folder);
    throw error;
  }
}

function readBootId(): string {
  return existsSync(BOOT_ID) ? readFileSync(BOOT_ID, "utf8").trim() : "";
}
