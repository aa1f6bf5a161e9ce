import { didYouMean } from "../../model/suggest.ts";
import { isData, type Value } from "../../model/value.ts";
import { Fault } from "../errors.ts";
import { type Given, jsonHint } from "./expect.ts";
import { describeValue, entriesOf, printValue } from "./print.ts";

const GIVE_A_FALLBACK = "If it may be absent, give a fallback with ??.";
const MOST_KEYS_LISTED = 12;

/** Sees only a map's own keys and a list's items, which is what keeps JavaScript's objects out of reach. */
export function memberOf(target: Given, key: string): Given {
  if (typeof target !== "object" || target === null || !Object.hasOwn(target, key)) return undefined;
  if (Array.isArray(target)) return target[Number(key)];
  return isData(target) ? target[key] : undefined;
}

export function missingName(name: string): Fault {
  return new Fault(`"${name}" is not defined here.`, GIVE_A_FALLBACK, "undefined");
}

export function missingMember(target: Value, key: Value, targetName = "The value"): Fault {
  const wanted = printValue(key);
  if (Array.isArray(target)) {
    return new Fault(
      `${targetName} is a list of ${target.length}, with no item ${wanted}.`,
      GIVE_A_FALLBACK,
      "undefined",
    );
  }
  if (!isData(target)) {
    const problem = `${targetName} is ${describeValue(target)}, which has no "${wanted}".`;
    return new Fault(problem, jsonHint(target) ?? GIVE_A_FALLBACK, "undefined");
  }
  const keys = entriesOf(target).map(([name]) => name);
  return new Fault(`${targetName} has no "${wanted}".`, adviceOnKeys(wanted, keys), "undefined");
}

function adviceOnKeys(wanted: string, keys: string[]): string {
  const hyphenated = keys.find((key) => key.startsWith(`${wanted}-`));
  if (hyphenated) return `A name with a hyphen needs brackets: ['${hyphenated}'].`;
  if (keys.length === 0 || keys.length > 1000 || wanted.length > 100) return GIVE_A_FALLBACK;
  const listed = keys.length <= MOST_KEYS_LISTED ? `It has ${keys.join(", ")}. ` : "";
  return didYouMean(wanted, keys) ?? listed + GIVE_A_FALLBACK;
}
