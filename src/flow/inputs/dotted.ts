import { type Data, isData, type Value } from "../../model/value.ts";

/** Takes `db.host` as one key, as a form sends it, or as a map inside a map, as it is stored. */
export function getDotted(data: Data, id: string): Value | undefined {
  if (Object.hasOwn(data, id)) return data[id];
  const [group = "", ...rest] = id.split(".");
  const inner = Object.hasOwn(data, group) ? data[group] : undefined;
  return isData(inner) ? getDotted(inner, rest.join(".")) : undefined;
}

/** Changes `data` itself, but only copies of the maps inside it. */
export function setDotted(data: Data, id: string, value: Value): void {
  const groups = id.split(".");
  const key = groups.pop() as string;
  let target = data;
  for (const group of groups) {
    const copy = Object.hasOwn(target, group) ? { ...(target[group] as Data) } : {};
    target[group] = copy;
    target = copy;
  }
  target[key] = value;
}

/** For `a.b.c`: `a` and `a.b`. */
export function groupsOf(id: string): string[] {
  return Array.from(id.matchAll(/\./g), (dot) => id.slice(0, dot.index));
}
