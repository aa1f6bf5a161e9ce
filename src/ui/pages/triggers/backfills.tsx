import { Ban, Pause, Play } from "lucide-react";
import type { ReactNode } from "react";
import { call } from "../../api/client.ts";
import { POLL, useApi } from "../../api/queries.ts";
import type { Output } from "../../api/routes.ts";
import type { TriggerName } from "../../api/types.ts";
import { ActionButton } from "../../kit/button.tsx";
import { FormButton } from "../../kit/dialog.tsx";
import { Notice } from "../../kit/notice.tsx";
import { Card } from "../../kit/page.tsx";
import { Status } from "../../kit/status.tsx";
import { formatCount, wallClock } from "../../text/format.ts";

type List = Output<"backfills.list">;

const pace = (list: List | undefined): number =>
  list?.results.some(({ status }) => status === "RUNNING") ? 2 * POLL.live : POLL.seldom;

export function Backfills({ name }: { name: TriggerName }): ReactNode {
  const backfills = useApi("backfills.list", name, { poll: pace }).data?.results ?? [];
  if (backfills.length === 0) return null;
  return (
    <Card title="Backfills">
      {backfills.map((backfill) => (
        <Progress key={backfill.id} name={name} backfill={backfill} />
      ))}
    </Card>
  );
}

function Progress({ name, backfill }: { name: TriggerName; backfill: List["results"][number] }): ReactNode {
  const { id, status, start, end, total, done, failed, running, waiting, stalled } = backfill;
  const target = { ...name, backfillId: id };
  const details = Object.entries({ failed, running, waiting }).filter(([, count]) => count > 0);
  return (
    <div className="backfill">
      <div className="row">
        <Status of={status} />
        <b className="grow">
          {wallClock(start)} to {wallClock(end)}
        </b>
        <span className="muted">
          {formatCount(done)} of {formatCount(total)} done
          {details.map(([what, count]) => `, ${formatCount(count)} ${what}`)}
        </span>
        {status === "RUNNING" && (
          <ActionButton icon={Pause} act={() => call("backfills.pause", target)}>
            Pause
          </ActionButton>
        )}
        {status === "PAUSED" && (
          <ActionButton icon={Play} act={() => call("backfills.resume", target)}>
            Resume
          </ActionButton>
        )}
        {(status === "RUNNING" || status === "PAUSED") && (
          <FormButton
            label="Cancel"
            verb="Cancel the backfill"
            title="Cancel this backfill"
            icon={Ban}
            danger
            submit={() => call("backfills.cancel", target)}
          >
            <p>Nothing more is started. What is running finishes.</p>
          </FormButton>
        )}
      </div>
      <div className="meter" role="progressbar" aria-label="Backfill" aria-valuenow={done} aria-valuemax={total}>
        <i data-fill="good" style={{ flex: done - failed }} />
        <i data-fill="bad" style={{ flex: failed }} />
        <i data-fill="busy" style={{ flex: running }} />
        <i style={{ flex: total - done - running }} />
      </div>
      {stalled && <Notice tone="warn">{stalled}</Notice>}
    </div>
  );
}
