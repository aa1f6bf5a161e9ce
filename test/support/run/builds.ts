// What tests need as plain JavaScript, built on first use into a folder that belongs to this run alone.
import { execFile } from "node:child_process";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { build } from "esbuild";
import type { Plugin } from "vitest/config";

// Inside node_modules, so that the bundles find the packages they import.
export const buildFolder = resolve("node_modules/.cache/tripline-test", String(process.pid));

/** Builds the product as it is published, and returns the path of `tripline.js`. */
export async function buildCli(): Promise<string> {
  const folder = resolve(buildFolder, "dist");
  await promisify(execFile)(process.execPath, ["scripts/build.mjs", folder]);
  return resolve(folder, "tripline.js");
}

/** A worker thread cannot load TypeScript, so the module that names its entry is pointed at a bundle. */
export function builtSqliteThread(): Plugin {
  return {
    name: "built-sqlite-thread",
    enforce: "pre",
    async load(id) {
      if (!id.endsWith("/src/store/sqlite/thread-url.ts")) return null;
      const outfile = resolve(buildFolder, "sqlite-thread.js");
      await build({
        entryPoints: ["src/store/sqlite/thread.ts"],
        outfile,
        bundle: true,
        packages: "external",
        format: "esm",
        platform: "node",
        target: "node26",
      });
      return `export const threadUrl = new URL(${JSON.stringify(pathToFileURL(outfile).href)});`;
    },
  };
}
