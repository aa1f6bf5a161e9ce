import { CalendarRange } from "lucide-react";
import { type ReactNode, useState } from "react";
import { call } from "../../api/client.ts";
import type { Input, Output } from "../../api/routes.ts";
import type { Trigger, TriggerName } from "../../api/types.ts";
import { DialogButton } from "../../kit/dialog.tsx";
import { Field, type Fields, Form, Tick } from "../../kit/form.tsx";
import { Notice } from "../../kit/notice.tsx";
import { toast } from "../../kit/toasts.tsx";
import { paths } from "../../shell/paths.ts";
import { counted, formatCount, wallClock } from "../../text/format.ts";
import { hasWindows } from "../windows/has-windows.ts";

type Plan = Output<"backfills.start">;

const SLOTS_SHOWN = 12;

export function BackfillButton({ name, trigger }: { name: TriggerName; trigger: Trigger }): ReactNode {
  return (
    <DialogButton label="Backfill" title={`Backfill ${name.triggerId}`} icon={CalendarRange}>
      {(close) => <BackfillForm name={name} trigger={trigger} onDone={close} />}
    </DialogButton>
  );
}

function requestOf(name: TriggerName, fields: Fields): Input<"backfills.start"> {
  return {
    ...name,
    start: fields.text("start").trim(),
    end: fields.optional("end"),
    concurrency: Number(fields.text("concurrency")),
    rerun: fields.isTicked("rerun"),
    downstream: fields.isTicked("downstream"),
  };
}

/** It starts only what has been previewed: any change goes back to the preview. */
function BackfillForm({ name, trigger, onDone }: { name: TriggerName; trigger: Trigger; onDone(): void }): ReactNode {
  const [previewed, setPreviewed] = useState<Plan>();
  const canStart = previewed !== undefined && previewed.count > 0;

  async function submit(fields: Fields): Promise<void> {
    const plan = await call("backfills.start", { ...requestOf(name, fields), dryRun: !canStart });
    if (!canStart) return setPreviewed(plan);
    toast(plan.message);
    onDone();
  }

  return (
    <Form verb={canStart ? "Start the backfill" : "Preview"} submit={submit} onChange={() => setPreviewed(undefined)}>
      <div className="split even">
        <Field label="From" hint={`A day or a time, in ${trigger.timezone}.`}>
          <input name="start" required placeholder="2031-03-09 06:00" />
        </Field>
        <Field label="To" hint="Included. Now if left blank.">
          <input name="end" placeholder="2031-03-10" />
        </Field>
      </div>
      <Field label="How many at once">
        <input name="concurrency" type="number" min={1} defaultValue={1} required />
      </Field>
      <Tick name="rerun">Also run those that have succeeded</Tick>
      {hasWindows(trigger) && <Tick name="downstream">Also rerun the windows that depend on these</Tick>}
      <div role="status">{previewed && <Preview plan={previewed} />}</div>
    </Form>
  );
}

function Preview({ plan: { message, count, slots = [], downstream } }: { plan: Plan }): ReactNode {
  const times = slots.slice(0, SLOTS_SHOWN).map(({ windowStart, date }) => windowStart ?? date);
  return (
    <Notice tone={count > 0 ? "busy" : "warn"} title={message}>
      <span className="tags">
        {times.map((time) => (
          <span key={time} className="tag">
            {wallClock(time)}
          </span>
        ))}
        {count > times.length && `and ${formatCount(count - times.length)} more`}
      </span>
      {downstream.map((plan) => (
        <p key={paths.trigger(plan)}>
          Then {counted(plan.count, "window")} of {plan.flowId} / {plan.triggerId}.
        </p>
      ))}
    </Notice>
  );
}
