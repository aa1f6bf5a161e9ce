import { CornerDownRight, User, Zap } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Execution } from "../../api/types.ts";
import { FlowLink, IdLink, Labels } from "../../kit/links.tsx";
import { Status } from "../../kit/status.tsx";
import { type Column, Table } from "../../kit/table.tsx";
import { Time } from "../../kit/time.tsx";
import { paths } from "../../shell/paths.ts";
import { formatDuration, millisecondsOf } from "../../text/format.ts";

interface ExecutionTableProps {
  executions: Execution[];
  empty: ReactNode;
  /** For half a page. */
  brief?: boolean;
  firstColumn?: Column<Execution> | false;
}

export function ExecutionTable({ executions, empty, brief, firstColumn = false }: ExecutionTableProps): ReactNode {
  return (
    <Table
      rows={executions}
      keyOf={({ id }) => id}
      empty={empty}
      columns={[
        firstColumn,
        { title: "State", className: "state", cell: ({ state }) => <Status of={state.current} /> },
        { title: "Execution", cell: ({ id }) => <IdLink to="execution" id={id} /> },
        {
          title: "Flow",
          className: brief ? "wide" : "wide-on-phone",
          cell: (execution) => <FlowLink of={execution} />,
        },
        !brief && { title: "Started by", className: "minor", cell: (execution) => <StartedBy execution={execution} /> },
        !brief && { title: "Labels", className: "minor wide", cell: ({ labels }) => <Labels of={labels} /> },
        { title: "Duration", className: "minor end", cell: ({ state }) => formatDuration(millisecondsOf(state)) },
        { title: "Started", className: "end", cell: ({ state }) => <Time of={state.startDate} /> },
      ]}
    />
  );
}

export function StartedBy({ execution }: { execution: Execution }): ReactNode {
  const { startedBy, parentId, trigger } = execution;
  if (startedBy) {
    return (
      <span className="with-icon">
        <User /> {startedBy}
      </span>
    );
  }
  if (parentId) {
    return (
      <span className="with-icon" title="The execution that started it as a subflow">
        <CornerDownRight /> <IdLink to="execution" id={parentId} />
      </span>
    );
  }
  return (
    trigger && (
      <Link className="with-icon" href={paths.trigger({ ...execution, triggerId: trigger.id })}>
        <Zap /> {trigger.id}
      </Link>
    )
  );
}
