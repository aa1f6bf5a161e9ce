import { z } from "zod";
import { type ConditionContext, defineCondition } from "../../plugin/condition.ts";
import { type ChildCondition, childCondition, isTruthy } from "../../plugin/fields.ts";

const nested = z.strictObject({ conditions: z.array(childCondition()).min(1).describe("The conditions to test.") });

export const or = defineCondition({
  type: "core.condition.Or",
  summary: "Holds when any of its conditions does.",
  config: nested,
  examples: [
    {
      title: "On days off in France",
      config: {
        conditions: [{ type: "core.condition.Weekend" }, { type: "core.condition.PublicHoliday", country: "FR" }],
      },
    },
  ],
  test: anyHolds,
});

export const not = defineCondition({
  type: "core.condition.Not",
  summary: "Holds when none of its conditions does.",
  config: nested,
  examples: [{ title: "On weekdays", config: { conditions: [{ type: "core.condition.Weekend" }] } }],
  test: async (context) => !(await anyHolds(context)),
});

export const expression = defineCondition({
  type: "core.condition.Expression",
  summary: "Holds when an expression is true.",
  config: z.strictObject({
    expression: z.string().describe("Holds unless it renders as nothing, `false` or `0`."),
  }),
  examples: [{ title: "In January", config: { expression: "{{ trigger.date | date('MM') == '01' }}" } }],
  test: ({ config }) => isTruthy(config.expression),
});

async function anyHolds({ config, holds }: ConditionContext<{ conditions: ChildCondition[] }>): Promise<boolean> {
  for (const condition of config.conditions) {
    if (await holds(condition)) return true;
  }
  return false;
}
