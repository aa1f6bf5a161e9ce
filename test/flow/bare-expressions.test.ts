import { describe, expect, it } from "vitest";
import { LOG_TASK, problemsOf } from "./support.ts";

const hookWith = (keys: string) => `triggers: [{ id: hook, type: core.trigger.Webhook, key: k, ${keys} }]`;

describe("an expression without its braces", () => {
  it.each([
    hookWith("dedupe: { key: trigger.body.id }"),
    hookWith("batch: { key: trigger.body.id }"),
    hookWith("when: trigger.body.id == 1"),
    "concurrency: { limit: 1, key: trigger.body.id }",
    "rateLimit: { limit: 1, per: PT1S, key: trigger.body.id }",
  ])("is refused in %s", (keys) => {
    expect(problemsOf(`${LOG_TASK}\n${keys}`)).toEqual([expect.stringMatching(/same text.*"\{\{ trigger\.body\.id/)]);
  });

  it.each(["daily", '"trigger.{{ trigger.body.id }}"'])("is not what the key %s is taken for", (key) => {
    expect(problemsOf(`${LOG_TASK}\n${hookWith(`dedupe: { key: ${key} }`)}`)).toEqual([]);
  });
});
