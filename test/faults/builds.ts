import { readFile, rm } from "node:fs/promises";
import { resolve } from "node:path";
import type { Plugin } from "esbuild";
import { bundle } from "../../scripts/bundle.mjs";

interface Patch {
  file: string;
  find: RegExp;
  put: string;
}

/** Mistakes that the checker has to catch. They exist only in throwaway builds. */
export const SABOTAGES = {
  "acknowledges before it commits": [
    {
      file: "src/store/store.ts",
      find: /^ {2}commit<.*\{$/m,
      put: `$&
        if (change.kind === "admit" && !change.isAnswered) {
          for (const { execution } of change.events) if (execution) execution.claim = false;
          this.commit({ ...change, isAnswered: true }, options).catch(() => {});
          const answer = ({ id, execution }) => ({ eventId: id, outcome: "STARTED", executionId: execution?.id });
          return Promise.resolve(change.events.map(answer));
        }`,
    },
  ],
  "does not deduplicate": [{ file: "src/store/rules/identities.ts", find: /^ {2}seen\(.*\{$/m, put: "$& return;" }],
  // The fence has two halves: the store refuses a former owner's writes, and a node without a lease stops its tasks.
  "does not fence": [
    { file: "src/store/batch.ts", find: /^function holds\(.*\{$/m, put: "$& return true;" },
    { file: "src/jobs/jobs.ts", find: /^ {2}private dropAll\(.*\{$/m, put: "$& return;" },
  ],
} satisfies Record<string, Patch[]>;

export function patching(patches: Patch[]): Plugin {
  return {
    name: "sabotage",
    setup(bundler) {
      const unapplied = new Set(patches);
      bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
        const patch = patches.find(({ file }) => resolve(file) === path);
        if (!patch) return undefined;
        const source = await readFile(path, "utf8");
        if (patch.find.test(source)) unapplied.delete(patch);
        return { contents: source.replace(patch.find, patch.put), loader: "ts" };
      });
      bundler.onEnd(() => ({
        errors: [...unapplied].map(({ file, find }) => ({
          text: `${file} no longer has ${find}, so this build would not be broken. Mend test/faults/builds.ts.`,
        })),
      }));
    },
  };
}

/** The product as it is published, but for the patches. */
export async function buildService(patches: Patch[] = []): Promise<{ cli: string } & AsyncDisposable> {
  // Inside node_modules, so that the bundle finds the packages it imports.
  const folder = resolve("node_modules/.cache/tripline-faults", crypto.randomUUID());
  await bundle(folder, [patching(patches)]);
  return { cli: resolve(folder, "tripline.js"), [Symbol.asyncDispose]: () => rm(folder, { recursive: true }) };
}
