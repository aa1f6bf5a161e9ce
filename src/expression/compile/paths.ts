import { memo } from "../../model/memo.ts";
import { type Value, WholeDecimal, ZonedTime } from "../../model/value.ts";
import { originOfPath } from "../origin.ts";
import { memberOf, missingMember, missingName } from "../values/access.ts";
import type { Given } from "../values/expect.ts";
import { type Step, untraced } from "./steps.ts";

/** Undefined where it cannot tell, also for a key that is missing. */
type Shortcut = (start: Given) => Given;

/** A name and fixed keys, such as `trigger.body.id`. Unless it is `required`, a missing one gives undefined. */
export function compilePath(path: string[], required: boolean): Step<Given> {
  const name = asPropertyName(path[0] as string);
  const origin = originOfPath(path);
  let shortcut: Shortcut | undefined;

  return (run) => {
    const local = run.locals?.get(name);
    if (!local) run.touch(origin);
    const start = local ? untraced(local, run) : run.scope.get(name);
    // Made on first use, since most templates of most flows are only ever loaded.
    shortcut ??= shortcutFor(JSON.stringify(path.slice(1)));
    return shortcut(start) ?? walk(start, path, required);
  };
}

function walk(start: Given, [name = "", ...keys]: string[], required: boolean): Given {
  if (start === undefined && required) throw missingName(name);
  let value = start;
  for (const [depth, key] of keys.entries()) {
    const member = memberOf(value, key);
    if (member === undefined && required) {
      throw missingMember(value as Value, key, [name, ...keys.slice(0, depth)].join("."));
    }
    value = member;
  }
  return value;
}

const NOT_MAPS = [[], new WholeDecimal(0), new ZonedTime("", "")];

/**
 * The engine remembers, for each place in the source, where it last found a key. Source of its own therefore makes a
 * path several times faster than a loop that all paths share. The keys enter it only as JSON strings.
 */
const shortcutFor = memo(5000, (keysAsJson: string): Shortcut => {
  const keys: string[] = JSON.parse(keysAsJson);
  // A key such as `length` or `constructor` could lead to JavaScript's own objects.
  if (keys.some((key) => NOT_MAPS.some((sample) => key in sample))) return () => undefined;
  const steps = keys.map((key) => `value = typeof value === "object" ? value?.[${JSON.stringify(key)}] : undefined;`);
  return new Function("value", `${steps.join("\n")} return value;`) as Shortcut;
});

/** The engine's own copy of the text, which it compares by address instead of letter by letter. */
function asPropertyName(text: string): string {
  return Object.keys({ [text]: true })[0] as string;
}
