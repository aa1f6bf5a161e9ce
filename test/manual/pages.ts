import { readdirSync, readFileSync } from "node:fs";

export const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  ...readdirSync("docs", { recursive: true })
    .map((name) => `docs/${name}`)
    .filter((path) => path.endsWith(".md")),
];

const FENCED = /^```(\w*)\n(.*?)^```$/gms;

export function blocksOf(page: string) {
  return Array.from(readFileSync(page, "utf8").matchAll(FENCED), ([, language = "", text = ""]) => ({
    language,
    text,
  }));
}

export function proseOf(page: string) {
  return readFileSync(page, "utf8").replace(FENCED, "");
}
