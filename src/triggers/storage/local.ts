import { join, relative, resolve } from "node:path";
import { z } from "zod";
import { openFolder } from "../../connectors/object-store/folder.ts";
import { fileView } from "../../connectors/object-store/object-data.ts";
import { regexpText } from "../../connectors/object-store/selection.ts";
import { duration } from "../../plugin/fields.ts";
import { onFailureField, watchFields } from "./fields.ts";
import { requireVolume } from "./mount.ts";
import type { Place, Watch } from "./watch.ts";
import { defineWatcher } from "./watcher.ts";

const place = z.strictObject({
  key: z.string().min(1).describe("A folder: absolute, or relative to `from`. The path below the prefix is kept."),
});

export const localTrigger = defineWatcher({
  type: "fs.local.Trigger",
  summary: "Starts a flow once for each file that lands in a folder, when it has stopped changing.",
  config: z.strictObject({
    from: z.string().min(1).describe("The folder to watch: absolute, or relative to the service's working directory."),
    recursive: z
      .boolean()
      .optional()
      .describe("Whether files in subfolders count. By default only if a filter names one, or with `completeWhen`."),
    ...watchFields,
    fileNameRegexp: regexpText.optional().describe("Only files whose own name matches this regular expression."),
    interval: duration().prefault("PT1S").describe("Time between listings."),
    settle: duration().prefault("PT2S").describe("How long a file must stay unchanged before it fires."),
    moveTo: place.optional().describe("Where MOVE puts a file."),
    onFailure: onFailureField(place),
  }),
  examples: [
    { title: "Handle each dropped file once", config: { from: "/srv/inbox" } },
    {
      title: "Archive what was handled, and set failures aside",
      config: {
        from: "inbox",
        suffix: ".csv",
        action: "MOVE",
        moveTo: { key: "done" },
        onFailure: { moveTo: { key: "failed" } },
      },
    },
  ],
  view: fileView,
  listName: "files",

  watch(config) {
    const { from, recursive = asksForSubfolders(config), delimiter, moveTo, onFailure } = config;
    const folder = resolve(from);
    // As a key, so that a destination inside the folder is known as such however it is written.
    const asPlace = ({ key }: Place): Place => ({ key: relative(folder, resolve(folder, key)) });
    return {
      ...config,
      bucket: folder,
      account: "",
      root: join(folder, "/"),
      open: async () => openFolder(folder),
      requirePresence: (context) => requireVolume(context, folder),
      delimiter: recursive ? delimiter : "/",
      moveTo: moveTo && asPlace(moveTo),
      onFailure: onFailure && { moveTo: asPlace(onFailure.moveTo) },
    };
  },
});

/** Kestra stays out of subfolders, and has none of these keys, so a flow that comes from there stays out too. */
function asksForSubfolders({ prefix, suffix, glob, regexp, completeWhen }: Partial<Watch>): boolean {
  const namesFolder = [prefix, suffix, glob, regexp].some((filter) => filter?.includes("/"));
  return namesFolder || glob?.includes("**") === true || completeWhen !== undefined;
}
