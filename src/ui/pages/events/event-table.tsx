import type { ReactNode } from "react";
import type { StoredEvent } from "../../api/types.ts";
import { IdLink, TriggerLink } from "../../kit/links.tsx";
import { Status } from "../../kit/status.tsx";
import { Table } from "../../kit/table.tsx";
import { Time } from "../../kit/time.tsx";

export function EventTable({ events, empty }: { events: StoredEvent[]; empty?: ReactNode }): ReactNode {
  return (
    <Table
      rows={events}
      keyOf={({ id }) => id}
      empty={empty}
      columns={[
        { title: "Outcome", className: "state", cell: ({ outcome }) => <Status of={outcome} /> },
        { title: "Event", cell: ({ id }) => <IdLink to="event" id={id} /> },
        { title: "Trigger", className: "wide-on-phone", cell: (event) => <TriggerLink of={event} /> },
        {
          title: "Subject and reason",
          className: "minor wide",
          cell: ({ subject, reason }) => (
            <span title={reason ?? subject}>
              {subject} <span className="muted">{reason}</span>
            </span>
          ),
        },
        {
          title: "Execution",
          className: "minor",
          cell: ({ executionId }) => <IdLink to="execution" id={executionId} />,
        },
        { title: "Received", className: "end", cell: ({ receivedAt }) => <Time of={receivedAt} /> },
      ]}
    />
  );
}
