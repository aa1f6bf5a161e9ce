import { settingFlags, variableOf } from "../../src/app/setting-flags.ts";
import { operations } from "../../src/operations/index.ts";
import type { Operation } from "../../src/operations/operation.ts";
import { fieldsAt, routesOf } from "../../src/operations/routes.ts";
import { code, page, table } from "./markdown.ts";

export function settingsPage(): string {
  const rows = Object.entries(settingFlags()).map(([name, { usage, description }]) => [
    code(usage),
    code(variableOf(name)),
    description,
  ]);
  return page(
    "Settings",
    "The flags of `tripline serve`. [The CLI's page](../cli.md#settings) says how values are written.",
    table(["Flag", "Variable", "Meaning"], rows),
  );
}

export function routesPage(): string {
  const rows = operations.map((operation: Operation) => {
    const inPath = fieldsAt(operation, "path");
    const fields = Object.keys(operation.input.shape).filter((field) => !inPath.includes(field));
    const { name, role, summary } = operation;
    return [routesOf(operation).map(code).join("<br>"), code(name), role, summary, fields.map(code).join(" ")];
  });
  return page(
    "Routes",
    "Each is below `/api/v1`. [The API's page](../api.md) has the conventions, and `/openapi.json` every field.",
    table(["Route", "Operation", "Least role", "What it does", "Fields"], rows),
  );
}
