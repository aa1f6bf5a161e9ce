import { useVirtualizer } from "@tanstack/react-virtual";
import { Hourglass } from "lucide-react";
import { type CSSProperties, type ReactNode, useMemo, useRef } from "react";
import { isFinal } from "../../../model/states.ts";
import type { Execution, TaskRun } from "../../api/types.ts";
import { Empty } from "../../kit/empty.tsx";
import { Card } from "../../kit/page.tsx";
import { Status, toneOf } from "../../kit/status.tsx";
import { useUrlState } from "../../kit/url-state.ts";
import { formatDuration, inWords, millisecondsOf } from "../../text/format.ts";

const ROW_HEIGHT = 32;
const TICKS = [0, 0.25, 0.5, 0.75];

type Progress = TaskRun["state"];

/** Each task run after its parent, with how deep it is. */
function inTreeOrder(taskRuns: TaskRun[]): { taskRun: TaskRun; depth: number }[] {
  const children = new Map<string | undefined, TaskRun[]>();
  for (const taskRun of taskRuns) {
    if (!children.get(taskRun.parentTaskRunId)?.push(taskRun)) children.set(taskRun.parentTaskRunId, [taskRun]);
  }
  const below = (parent: string | undefined, depth: number): ReturnType<typeof inTreeOrder> =>
    (children.get(parent) ?? []).flatMap((taskRun) => [{ taskRun, depth }, ...below(taskRun.id, depth + 1)]);
  return below(undefined, 0);
}

const startOf = ({ startDate }: Progress): number => Date.parse(startDate);
const endOf = (progress: Progress): number => startOf(progress) + millisecondsOf(progress);

export function Gantt({ execution: { state, taskRunList = [] } }: { execution: Execution }): ReactNode {
  const url = useUrlState();
  const scroller = useRef<HTMLDivElement>(null);
  const rows = useMemo(() => inTreeOrder(taskRunList), [taskRunList]);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 10,
  });
  if (rows.length === 0) {
    return (
      <Card>
        <Empty icon={Hourglass} title="No task has started">
          {isFinal(state.current)
            ? "The log says why it ended."
            : "It waits for its start time, a worker or a concurrency limit."}
        </Empty>
      </Card>
    );
  }

  // Tasks under `afterExecution` outlast the execution.
  const end = taskRunList.reduce((latest, { state }) => Math.max(latest, endOf(state)), endOf(state));
  const span = Math.max(1, end - startOf(state));
  const place = (progress: Progress): CSSProperties => ({
    left: `${(100 * (startOf(progress) - startOf(state))) / span}%`,
    width: `${(100 * millisecondsOf(progress)) / span}%`,
  });

  return (
    <Card flush>
      <div className="gantt-row gantt-axis">
        <span>Task</span>
        <span className="gantt-ticks">
          {TICKS.map((tick) => (
            <span key={tick}>{formatDuration(tick * span)}</span>
          ))}
        </span>
        <span className="end">Duration</span>
      </div>
      <div ref={scroller} className="gantt">
        <div className="virtual" style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ index, start }) => {
            const { taskRun, depth } = rows[index] as (typeof rows)[number];
            const isChosen = url.get("task") === taskRun.id;
            return (
              <button
                key={taskRun.id}
                type="button"
                className="gantt-row"
                style={{ top: start, height: ROW_HEIGHT }}
                title="Show only this task's log"
                aria-pressed={isChosen}
                onClick={() => url.set({ task: isChosen ? undefined : taskRun.id })}
              >
                <TaskName taskRun={taskRun} depth={depth} />
                <Attempts taskRun={taskRun} place={place} />
                <span className="end muted">{formatDuration(millisecondsOf(taskRun.state))}</span>
              </button>
            );
          })}
        </div>
      </div>
    </Card>
  );
}

function TaskName({
  taskRun: { taskId, value, state, attemptCount },
  depth,
}: {
  taskRun: TaskRun;
  depth: number;
}): ReactNode {
  return (
    <span className="with-icon" style={{ paddingLeft: depth * 16 }}>
      <Status of={state.current} iconOnly />
      <span className="clip">
        <b>{taskId}</b> <span className="muted">{value}</span>
      </span>
      {attemptCount > 1 && <span className="tag">{attemptCount} attempts</span>}
    </span>
  );
}

/** A bar for each attempt, on a line that spans the waits between them. */
function Attempts({ taskRun, place }: { taskRun: TaskRun; place(progress: Progress): CSSProperties }): ReactNode {
  const attempts: TaskRun["attempts"] = taskRun.attempts.length > 0 ? taskRun.attempts : [{ state: taskRun.state }];
  return (
    <span className="gantt-track">
      <span className="gantt-wait" style={place(taskRun.state)} />
      {attempts.map(({ state, error = "" }, index) => (
        <i
          // biome-ignore lint/suspicious/noArrayIndexKey: an attempt is known by its number.
          key={index}
          data-fill={toneOf(state.current === "RUNNING" ? taskRun.state.current : state.current)}
          style={place(state)}
          title={`Attempt ${index + 1}: ${inWords(state.current)}, ${formatDuration(millisecondsOf(state))}\n${error}`}
        />
      ))}
    </span>
  );
}
