// Libraries are bundled, and so are listed in devDependencies. Users then run the versions in our lock file, whatever
// is released later, and start-up reads a few files in place of hundreds. `dependencies` holds only what has to stay
// in node_modules: native code, WebAssembly, files that are required by path, and the types of `tripline/plugin`.
import { readFile, rm, writeFile } from "node:fs/promises";
import { build } from "esbuild";
import { noticesFor } from "./notices.mjs";

const { dependencies } = JSON.parse(await readFile("package.json", "utf8"));

// zod's messages in other languages are half of it, and every start would parse them.
const englishOnly = {
  name: "english-only",
  setup(bundler) {
    const contents = 'export { default as en } from "./en.js";';
    bundler.onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({ contents }));
  },
};

export async function bundle(outdir, plugins = []) {
  await rm(outdir, { recursive: true, force: true });
  const { metafile } = await build({
    entryPoints: {
      tripline: "src/app/main.ts",
      plugin: "src/plugin/index.ts",
      "sqlite-thread": "src/store/sqlite/thread.ts",
    },
    outdir,
    bundle: true,
    splitting: true,
    // zod is installed for its types alone.
    external: Object.keys(dependencies).filter((name) => name !== "zod"),
    format: "esm",
    platform: "node",
    target: "node26",
    // A CommonJS package that is loaded with import() keeps only its default export, so ES modules go first.
    mainFields: ["module", "main"],
    // For the CommonJS packages, which require Node's own modules.
    banner: {
      js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
    },
    // Names stay, so that stack traces can be read.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    legalComments: "none",
    plugins: [englishOnly, ...plugins],
    metafile: true,
    logLevel: "warning",
  });
  await writeFile(`${outdir}/THIRD-PARTY-NOTICES.txt`, await noticesFor(Object.keys(metafile.inputs)));
}
