import { shellWords } from "../../../model/shell-words.ts";
import type { InputValues } from "./input-fields.tsx";

/** `-F` reads `;` and `,` in a bare file name as its own syntax, and `--form-string` reads nothing in its text. */
function partOf(id: string, value: string | File): string {
  if (typeof value === "string") return `--form-string ${shellWords(`${id}=${value}`)}`;
  return `-F ${shellWords(`${id}=@"${value.name.replace(/["\\]/g, "\\$&")}"`)}`;
}

/** The same run from a shell. The value of a secret is left for the reader to fill in. */
export function curlCommand(url: string, values: InputValues, secretIds: string[]): string {
  return [
    `curl -X POST ${shellWords(url)}`,
    '-H "Authorization: Bearer $TRIPLINE_TOKEN"',
    ...Object.entries(values).map(([id, value]) => partOf(id, secretIds.includes(id) ? "YOUR_SECRET" : value)),
  ].join(" \\\n  ");
}
