import { relative, resolve } from "node:path/posix";
import { selectionOf } from "../../connectors/object-store/selection.ts";
import { TriplineError } from "../../model/problem.ts";
import { type Data, isData, type Value } from "../../model/value.ts";
import type { CheckContext, ConfigProblem } from "../../plugin/definition.ts";
import { scopeOf } from "./scope.ts";
import type { Watch } from "./watch.ts";

const ADDRESS = /^[a-z\d]+:\/\//i;
const READS_CLOCK = /\bnow\s*\(/;

/** What is wrong with a storage trigger as a whole. `known` has the keys that hold no template. */
export function* watchProblems<Config>(
  { config, given }: CheckContext<Config>,
  watch: (config: Config) => Watch,
): Generator<ConfigProblem> {
  const known = config as Partial<Watch>;
  yield* keyProblems(known, given);
  yield* filterDoubts(known);
  yield* addressProblems(given);

  const isTemplated = (key: string): boolean => given[key] !== undefined && !(config as Data)[key];
  if (["from", "endpoint", "bucket", "container", "prefix", "glob"].some(isTemplated)) return;
  try {
    const settings = watch(config as Config);
    yield* datedArchives(settings, given);
    if (!["moveTo", "onFailure"].some(isTemplated)) scopeOf(settings);
  } catch (error) {
    if (!(error instanceof TriplineError)) throw error;
    const { code, problem, fix = "" } = error;
    yield { code, path: [given.moveTo ? "moveTo" : "onFailure"], problem, fix };
  }
}

function* keyProblems(known: Partial<Watch>, { action, moveTo, notifications }: Data): Generator<ConfigProblem> {
  if (known.action === "MOVE" && moveTo === undefined) {
    const problem = "MOVE has nowhere to move to.";
    yield { code: "storage.no-destination", path: ["action"], problem, fix: 'Add "moveTo".' };
  }
  if (moveTo !== undefined && (action === undefined || known.action === "NONE" || known.action === "DELETE")) {
    const problem = '"moveTo" has no effect, because "action" is not MOVE.';
    const fix = "Set action: MOVE.";
    yield { code: "storage.unused-destination", severity: "warning", path: ["moveTo"], problem, fix };
  }
  if (known.filter === "DIRECTORY" && known.completeWhen !== undefined) {
    const problem = 'DIRECTORY leaves out files, and the marker that "completeWhen" names is one.';
    yield { code: "storage.deaf", path: ["filter"], problem, fix: 'Remove "filter".' };
  }
  if (known.poll === false && notifications === undefined) {
    const problem = "With neither listings nor notifications, nothing would ever fire.";
    yield { code: "storage.deaf", path: ["poll"], problem, fix: 'Add "notifications", or remove "poll".' };
  }
}

/** Filters that are valid, but that hardly any key passes: the trigger would look healthy and never fire. */
function* filterDoubts({ prefix = "", suffix = "", glob = "" }: Partial<Watch>): Generator<ConfigProblem> {
  const doubt = { code: "storage.doubtful-filter", severity: "warning" } as const;
  for (const [key, text] of Object.entries({ prefix, suffix })) {
    if (!text.includes("*")) continue;
    const problem = `"${key}" is plain text, so only keys with a real * in them pass.`;
    yield { ...doubt, path: [key], problem, fix: 'Remove the *, or use "glob", such as in/**/*.csv.' };
  }
  for (const [key, text] of Object.entries({ prefix, glob })) {
    if (!text.startsWith("/") && !ADDRESS.test(text)) continue;
    const problem = `"${key}" is held against keys such as in/a.csv, which have no slash or address in front.`;
    yield { ...doubt, path: [key], problem, fix: "Start with the first folder's name." };
  }
  const globStart = selectionOf({ glob }).listing.prefix;
  const isShallower = !glob.includes("**") && glob.split("/").length < prefix.split("/").length;
  if (glob && (isShallower || !(globStart.startsWith(prefix) || prefix.startsWith(globStart)))) {
    const problem = `"glob" is held against the whole key, so nothing that starts with "${prefix}" matches it.`;
    yield { ...doubt, path: ["glob"], problem, fix: `Write the prefix into it: ${prefix}${glob}.` };
  }
}

function* addressProblems(given: Data): Generator<ConfigProblem> {
  const names: [path: string[], written: Value | undefined][] = [
    [["bucket"], given.bucket],
    [["container"], given.container],
    ...placesIn(given).map(({ path, folder }): [string[], string] => [path, folder]),
  ];
  for (const [path, written] of names) {
    if (!ADDRESS.test(String(written))) continue;
    yield {
      code: "storage.address-for-name",
      path,
      problem: `"${path.join(".")}" is given an address, ${written}.`,
      fix: "Name the bucket or container and the folder in it apart, each in its own key.",
    };
  }
}

/** Only today's destination is left out of the watch, so what was moved to yesterday's would fire again. */
function* datedArchives(watch: Watch, given: Data): Generator<ConfigProblem> {
  const { isListed } = scopeOf({ ...watch, moveTo: undefined, onFailure: undefined });
  for (const { path, bucket = watch.bucket, folder } of placesIn(given)) {
    if (bucket !== watch.bucket || !READS_CLOCK.test(folder)) continue;
    const [start = ""] = folder.split("{", 1);
    // A watched folder's destination may be absolute, or lead out of it.
    const inside = relative(watch.root, resolve(watch.root, `${start}some-day/some-file`));
    if (inside.startsWith("../") || !isListed(inside)) continue;
    yield {
      code: "storage.dated-archive",
      // Whether a regexp leaves the folder out cannot be told from here.
      severity: given.regexp === undefined ? "error" : "warning",
      path,
      problem: `"${path.join(".")}" changes with the time and lies in what is watched, so moved objects would fire again.`,
      fix: 'Move to a folder outside "prefix", or to one whose name stays the same.',
    };
  }
}

/** The destinations as they are written, templates and all. */
function placesIn({ moveTo, onFailure }: Data): { path: string[]; bucket?: Value; folder: string }[] {
  const places: [path: string[], place: Value | undefined][] = [
    [["moveTo"], moveTo],
    [["onFailure", "moveTo"], isData(onFailure) ? onFailure.moveTo : undefined],
  ];
  return places.flatMap(([path, place]) =>
    isData(place)
      ? { path, bucket: place.bucket ?? place.container, folder: String(place.key ?? place.name ?? "") }
      : [],
  );
}
