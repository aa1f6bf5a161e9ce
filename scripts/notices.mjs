import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const NOTICE_FILE = /^(licen[cs]e|copying|notice)/i;

/** The licences of the packages that these bundled files come from, as one text. */
export async function noticesFor(files) {
  const folders = new Set(files.flatMap((file) => PACKAGE_FOLDER.exec(file)?.[0] ?? []));
  const notices = await Promise.all([...folders].sort().map(noticeOf));
  return ["This build of Tripline contains the following packages.", ...notices].join(`\n\n${"=".repeat(80)}\n`);
}

async function noticeOf(folder) {
  const read = (name) => readFile(join(folder, name), "utf8");
  const { name, version, license = "see below" } = JSON.parse(await read("package.json"));
  const entries = await readdir(folder, { withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile() && NOTICE_FILE.test(entry.name));
  const texts = await Promise.all(files.map((file) => read(file.name)));
  return [`${name} ${version} (${license})`, ...texts.map((text) => text.trim())].join("\n\n");
}
