// Writes docs/reference/ from the schemas: `npm run docs`. With `--check` it only says whether that is up to date.

import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createCatalogue } from "../src/app/catalogue/index.ts";
import { flowPage } from "./reference/flow-page.ts";
import { kestraPage } from "./reference/kestra-page.ts";
import { routesPage, settingsPage } from "./reference/service-pages.ts";
import { indexPage, typePages } from "./reference/type-pages.ts";

const FOLDER = "docs/reference";

const catalogue = createCatalogue();
const pages = new Map([
  ["README.md", indexPage(catalogue)],
  ["flow.md", flowPage()],
  ["kestra.md", kestraPage(catalogue)],
  ["routes.md", routesPage()],
  ["settings.md", settingsPage()],
  ...typePages(catalogue),
]);

const present = existsSync(FOLDER) ? readdirSync(FOLDER) : [];
const stale = [...new Set([...pages.keys(), ...present])].filter((name) => {
  return !present.includes(name) || readFileSync(join(FOLDER, name), "utf8") !== pages.get(name);
});

if (!process.argv.includes("--check")) {
  mkdirSync(FOLDER, { recursive: true });
  for (const name of stale) {
    const text = pages.get(name);
    if (text === undefined) rmSync(join(FOLDER, name));
    else writeFileSync(join(FOLDER, name), text);
  }
} else if (stale.length > 0) {
  console.error(`Out of date in ${FOLDER}: ${stale.join(", ")}. Run \`npm run docs\` and commit the result.`);
  process.exitCode = 1;
}
