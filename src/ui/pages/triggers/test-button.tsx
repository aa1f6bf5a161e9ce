import { FlaskConical } from "lucide-react";
import type { ReactNode } from "react";
import { useLocation } from "wouter";
import type { Data } from "../../../model/value.ts";
import { call } from "../../api/client.ts";
import type { TriggerName } from "../../api/types.ts";
import { FormButton } from "../../kit/dialog.tsx";
import { Field, type Fields } from "../../kit/form.tsx";
import { paths } from "../../shell/paths.ts";
import { parseTyped, prettyJson } from "../../text/json.ts";

interface EventSchema {
  type?: string;
  properties?: Record<string, EventSchema>;
  required?: string[];
  items?: EventSchema;
  anyOf?: EventSchema[];
  enum?: unknown[];
}

const TIME_KEY = /^(date|next|previous|window(Start|End)|lastModified)$/;
const BLANKS: Record<string, unknown> = { string: "", number: 0, integer: 0, boolean: false, null: null };

/** An event of the right shape, to fill in. */
function skeletonOf(
  { type = "", properties = {}, required, items, anyOf, enum: values }: EventSchema,
  key = "",
): unknown {
  if (TIME_KEY.test(key)) return new Date().toJSON();
  if (values) return values[0];
  if (anyOf?.[0]) return skeletonOf(anyOf[0]);
  if (type === "array") return items ? [skeletonOf(items)] : [];
  if (type in BLANKS) return BLANKS[type];
  const wanted = Object.entries(properties).filter(([name]) => required?.includes(name) ?? true);
  return Object.fromEntries(wanted.map(([name, schema]) => [name, skeletonOf(schema, name)]));
}

export function TestButton({ name, eventSchema }: { name: TriggerName; eventSchema: object }): ReactNode {
  const [, navigate] = useLocation();
  async function submit(fields: Fields): Promise<void> {
    const variables = parseTyped("The event", fields.text("event")) as Data;
    const { executionId, reason } = await call("triggers.test", { ...name, variables });
    if (!executionId) throw new Error(`The event was filtered out, so nothing ran. ${reason}`);
    navigate(paths.execution(executionId));
  }
  return (
    <FormButton label="Test" verb="Send the event" title="Send a test event" icon={FlaskConical} submit={submit}>
      <p>If it passes the trigger's filters, the flow's tasks really run. The trigger's source is not touched.</p>
      <Field label="Event" hint="JSON. Templates see it as trigger.">
        <textarea name="event" rows={12} spellCheck={false} defaultValue={prettyJson(skeletonOf(eventSchema))} />
      </Field>
    </FormButton>
  );
}
