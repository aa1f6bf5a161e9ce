import { KEY_SPELLINGS, MISSING_TYPES, type MovedKey, TYPE_SPELLINGS } from "../../src/flow/spellings.ts";
import type { Catalogue } from "../../src/plugin/catalogue.ts";
import { DIFFERENCES } from "./differences.ts";
import { code, page, table } from "./markdown.ts";
import { linkTo, sortedTypes } from "./type-pages.ts";

const EFFECTS = { silent: "Ignored", warning: "Ignored, with a warning", error: "Refused" };

export function kestraPage(catalogue: Catalogue): string {
  const types = sortedTypes(catalogue).filter(({ notInKestra }) => !notInKestra);
  const familyOf = (type: string): string => type.slice(0, type.lastIndexOf("."));
  const families = [...new Set(types.map(({ type }) => familyOf(type)))];
  const where = (on: string | string[]): string =>
    [on]
      .flat()
      .map((name) => code(name.replace(/\.$/, ".*")))
      .join(", ");

  return page(
    "What runs from Kestra",
    "Tripline loads flows written for Kestra 1.x, and the older and 2.0 spellings below. `tripline validate FOLDER` names all that a folder of flows uses and Tripline lacks.",
    "## Types that run",
    "Each link lists the keys that the type takes. Any other key is an error, unless it is listed further down.",
    families
      .map(
        (family) =>
          `- ${types
            .filter(({ type }) => familyOf(type) === family)
            .map(linkTo)
            .join(", ")}`,
      )
      .join("\n"),
    "## Types that do not",
    "Any other type is an error that names the nearest one here. You can [add your own](../plugins.md).",
    table(
      ["Type", "Instead"],
      MISSING_TYPES.map(([start, advice]) => [where(start), advice]),
    ),
    "## Where Tripline differs on purpose",
    table(
      ["Where", "Kestra", "Tripline", "Why"],
      DIFFERENCES.map(({ where, kestra, tripline, why }) => [where, kestra, tripline, why]),
    ),
    "## Keys that are not honoured",
    table(
      ["On", "Key", "Effect", "Note"],
      KEY_SPELLINGS.flatMap((row) =>
        "advice" in row ? [[where(row.on), code(row.written), EFFECTS[row.severity], row.advice]] : [],
      ),
    ),
    "## Other spellings of keys",
    table(
      ["On", "Written", "Read as"],
      KEY_SPELLINGS.flatMap((row) =>
        "current" in row ? readings(row).map((pair) => [where(row.on), ...pair.map(code)]) : [],
      ),
    ),
    "## Other spellings of types",
    table(
      ["Written", "Read as"],
      TYPE_SPELLINGS.filter(([written, current]) => written !== current).map((pair) => pair.map(code)),
    ),
  );
}

function readings({ written, current, values }: MovedKey): string[][] {
  if (!values) return [[written, current]];
  return Object.entries(values).map(([from, to]) => [`${written}: ${from}`, `${current}: ${to}`]);
}
