import { nearestName } from "../model/suggest.ts";
import type { Finding } from "./problems.ts";
import { currentType } from "./respell.ts";
import { MISSING_TYPES } from "./spellings.ts";

const GENERAL_ADVICE =
  "Do the work in scripts.shell.Commands, scripts.python.Script or core.http.Request, or add the type with --plugin.";

/** Names a type that cannot be used here, and the nearest of those that can. */
export function unsupportedType(written: string, available: readonly string[]): Finding {
  return {
    code: "flow.unknown-type",
    problem: `Tripline has no type "${written}".`,
    fix: adviceOn(currentType(written), available),
  };
}

function adviceOn(type: string, available: readonly string[]): string {
  const advice = MISSING_TYPES.find(([start]) => type.startsWith(start))?.[1];
  if (advice) return advice;
  const slip = available.find((candidate) => isSlipFor(type, candidate));
  if (slip) return `Did you mean "${slip}"?`;
  const nearest = nearestTypes(type, available);
  if (nearest.length > 0) return `The nearest that it has: ${nearest.join(", ")}.`;
  return available.length <= 8 ? `Use one of: ${available.join(", ")}.` : GENERAL_ADVICE;
}

/** Judged name by name, since whole types share long beginnings without being alike. */
function isSlipFor(type: string, candidate: string): boolean {
  const [written, names] = [type, candidate].map((text) => text.toLowerCase().split(".")) as [string[], string[]];
  const [odd, ...others] = names.flatMap((name, index) => (name === written[index] ? [] : [index]));
  if (written.length !== names.length || others.length > 0) return false;
  return odd === undefined || nearestName(written[odd] ?? "", names.slice(odd, odd + 1)) !== undefined;
}

/** Those that share the most names with it, where the last counts most: `gcp.gcs.Upload` is near `aws.s3.Upload`. */
function nearestTypes(type: string, available: readonly string[]): string[] {
  const packages = type.toLowerCase().split(".");
  const name = packages.pop();
  const likeness = (candidate: string): number => {
    const names = candidate.toLowerCase().split(".");
    const sameName = names.pop() === name;
    return (sameName ? 3 : 0) + names.filter((part) => part !== "core" && packages.includes(part)).length;
  };
  const best = Math.max(1, ...available.map(likeness));
  return available.filter((candidate) => likeness(candidate) === best).slice(0, 5);
}
