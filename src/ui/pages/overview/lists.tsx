import { CalendarClock, CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Execution, Trigger } from "../../api/types.ts";
import { Empty } from "../../kit/empty.tsx";
import { TriggerLink } from "../../kit/links.tsx";
import { Card } from "../../kit/page.tsx";
import { Status } from "../../kit/status.tsx";
import { Table } from "../../kit/table.tsx";
import { Time } from "../../kit/time.tsx";
import { paths } from "../../shell/paths.ts";
import { ExecutionTable } from "../executions/execution-table.tsx";

export function FailingTriggers({ triggers }: { triggers: Trigger[] }): ReactNode {
  if (triggers.length === 0) return null;
  return (
    <Card title="Failing triggers" flush>
      <Table
        rows={triggers}
        keyOf={paths.trigger}
        columns={[
          { title: "Health", className: "minor", cell: ({ health }) => <Status of={health} /> },
          { title: "Trigger", cell: (trigger) => <TriggerLink of={trigger} /> },
          {
            title: "Last error",
            className: "wide",
            cell: ({ lastError }) => <span title={lastError}>{lastError}</span>,
          },
          { title: "Since", className: "minor end", cell: ({ failingSince }) => <Time of={failingSince} /> },
        ]}
      />
    </Card>
  );
}

export function RecentFailures({ executions }: { executions: Execution[] }): ReactNode {
  return (
    <Card
      title="Recent failures"
      flush
      actions={<Link href={paths.executions({ state: "FAILED" })}>All failures</Link>}
    >
      <ExecutionTable
        executions={executions}
        brief
        empty={
          <Empty icon={CircleCheck} title="Nothing failed in this time">
            Failed executions are listed here as they happen.
          </Empty>
        }
      />
    </Card>
  );
}

export function NextFirings({ triggers }: { triggers: Trigger[] }): ReactNode {
  return (
    <Card title="Fires next" flush>
      <Table
        rows={triggers}
        keyOf={paths.trigger}
        columns={[
          { title: "Trigger", className: "wide", cell: (trigger) => <TriggerLink of={trigger} /> },
          { title: "When", className: "end", cell: ({ next }) => <Time of={next} /> },
        ]}
        empty={
          <Empty icon={CalendarClock} title="Nothing is scheduled">
            Give a flow a <code>core.trigger.Schedule</code> to run it by the clock.
          </Empty>
        }
      />
    </Card>
  );
}
