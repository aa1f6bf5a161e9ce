// Builds the web UI beside a build of the service: `node scripts/build-ui.mjs [OUT_DIR]`.
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "vite";

const outDir = resolve(process.argv[2] ?? "dist", "ui");

// A test run sets this to "test", which would bundle React's slow development build.
process.env.NODE_ENV = "production";

await build({
  root: "src/ui",
  configFile: false,
  logLevel: "warn",
  html: { cspNonce: "__CSP_NONCE__" },
  build: {
    outDir,
    emptyOutDir: true,
    // The content security policy takes fonts only as files.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 600,
    license: { fileName: "licenses.md" },
    rolldownOptions: { checks: { moduleLevelDirective: false, pluginTimings: false } },
  },
});

const assets = join(outDir, "assets");
for (const name of await readdir(assets)) {
  if (/\.(js|css)$/.test(name))
    await writeFile(join(assets, `${name}.gz`), gzipSync(await readFile(join(assets, name))));
}
