// Bundles the service into one flat folder: `node scripts/build.mjs [OUT_DIR]`.
import { copyFile, rm } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const outdir = process.argv[2] ?? "dist";

await rm(outdir, { recursive: true, force: true });
await build({
  entryPoints: {
    tripline: "src/app/main.ts",
    plugin: "src/plugin/index.ts",
    "plugin-resolver": "src/app/plugin-resolver.ts",
    "sqlite-thread": "src/store/sqlite/thread.ts",
  },
  outdir,
  bundle: true,
  splitting: true,
  packages: "external",
  // Every command needs zod, and finding its hundred files takes a quarter of a short one's time.
  alias: { zod: fileURLToPath(import.meta.resolve("zod")) },
  format: "esm",
  platform: "node",
  target: "node20",
  sourcemap: true,
  logLevel: "warning",
});
await copyFile(new URL("LICENSE", import.meta.resolve("zod")), `${outdir}/zod.LICENSE`);
