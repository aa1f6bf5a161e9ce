// Kestra's clients write a filter as `filters[field][OPERATION]=value`.
import { TriplineError } from "../model/problem.ts";

type Query = Record<string, string[]>;

/** The forms that mean just what our field of the same name means. */
const FORMS = [
  "[namespace][EQUALS]",
  "[namespace][PREFIX]",
  "[flowId][EQUALS]",
  "[triggerId][EQUALS]",
  "[q][EQUALS]",
  "[state][EQUALS]",
  "[state][IN]",
  "[labels][EQUALS][KEY]",
  "[startDate][GREATER_THAN_OR_EQUAL_TO]",
  "[endDate][LESS_THAN_OR_EQUAL_TO]",
  "[timeRange][EQUALS]",
];

/** Kestra's plain parameters that narrow or order a list. A route that ignored one would give a wrong answer. */
export const NARROWING_PARAMETERS = new Set([
  ...FORMS.map(fieldOf),
  ...["sort", "scope", "kind", "childFilter", "triggerExecutionId", "executionId", "taskId", "attempt"],
]);

function fieldOf(form: string): string {
  return form.slice(1, form.indexOf("]"));
}

/** Rewrites each filter as the field that it stands for. `fields` are those of the route. */
export function withPlainFilters(query: Query, fields: string[]): Query {
  const plain: Query = Object.create(null);
  const honoured = FORMS.filter((form) => fields.includes(fieldOf(form)));
  for (const [parameter, texts] of Object.entries(query)) {
    const given = parameter.startsWith("filters[") ? translate(parameter, texts, honoured) : { [parameter]: texts };
    for (const [field, values] of Object.entries(given)) {
      if (plain[field] && field !== "labels") throw refusal(`${field} is filtered twice.`, "Give it once.");
      plain[field] = [...(plain[field] ?? []), ...values];
    }
  }
  return plain;
}

function translate(parameter: string, texts: string[], honoured: string[]): Query {
  const written = parameter.slice("filters".length);
  const [, label] = /^\[labels]\[EQUALS]\[([^:]+)]$/.exec(written) ?? [];
  const form = label === undefined ? written : "[labels][EQUALS][KEY]";
  if (!honoured.includes(form)) {
    const forms = honoured.map((each) => `filters${each}`).join(", ");
    throw refusal(`${parameter} is not supported here.`, forms ? `Use one of: ${forms}.` : "Leave it out.");
  }
  const [text = ""] = texts;
  // In Kestra a repeated or an empty filter narrows the list, where our field would widen it.
  if (text === "" || texts.length > 1) throw refusal(`${parameter} takes one value.`, "Give it once, and not empty.");

  if (label !== undefined) return { labels: [`${label}:${text}`] };
  if (form === "[namespace][EQUALS]") return { namespace: [text], exactNamespace: ["true"] };
  if (form === "[namespace][PREFIX]") return { namespace: [text], exactNamespace: ["false"] };
  return { [fieldOf(form)]: [text] };
}

function refusal(problem: string, fix: string): TriplineError {
  return new TriplineError("request.invalid", { problem, fix });
}
