import type { Problems } from "./problems.ts";
import { type MapNode, nodeAt, textOf } from "./yaml/nodes.ts";

const BARE_EXPRESSION = /^\s*(not\s+)?(trigger|inputs|labels)[.[][^{]*$/;

/**
 * For keys that only make sense as templates, named with dots. Without its braces one is the same text for every
 * event: a filter that lets all through, or a `dedupe` that drops all but the first.
 */
export function refuseBareExpressions(owner: MapNode, keys: string[], problems: Problems): void {
  for (const key of keys) {
    const node = nodeAt(owner, key.split("."));
    const text = textOf(node)?.trim() ?? "";
    if (!node || !BARE_EXPRESSION.test(text)) continue;
    problems.add(node.offset, {
      code: "flow.bare-expression",
      problem: `"${key}" has no {{ }} around it, so it would be the same text for every event.`,
      fix: `Write "{{ ${text} }}".`,
    });
  }
}
