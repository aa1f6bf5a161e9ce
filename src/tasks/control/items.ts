import { textOf } from "../../model/json.ts";
import type { Value } from "../../model/value.ts";
import { TaskError } from "../../plugin/task-error.ts";
import { jsonOrNothing, quoted } from "../core/convert.ts";

/** A template often gives its list as JSON text. */
export function fromJsonText(values: Value): Value {
  return typeof values === "string" ? (jsonOrNothing(values) ?? values) : values;
}

/** Each item as the text that tasks see. */
export function itemTexts(values: Value): string[] {
  if (!Array.isArray(values)) {
    throw new TaskError("loop.not-a-list", {
      problem: `The values to loop over are ${quoted(textOf(values))}, which is not a list.`,
      fix: "Give a YAML list, or an expression whose result is a list or a JSON array.",
    });
  }
  return values.map((item, index) => {
    if (item !== null) return textOf(item);
    throw new TaskError("loop.null-item", {
      problem: `Item ${index} of the values is null.`,
      fix: "Leave such items out, for example with jq('map(select(. != null))') | first.",
    });
  });
}
