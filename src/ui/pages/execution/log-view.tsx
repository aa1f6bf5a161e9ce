import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDownToLine, Download, X } from "lucide-react";
import { memo, type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { LOG_LEVELS } from "../../../model/log.ts";
import { requestOf } from "../../api/client.ts";
import type { Execution, LogEntry } from "../../api/types.ts";
import { Button } from "../../kit/button.tsx";
import { SearchFilter, SelectFilter } from "../../kit/filters.tsx";
import { Card } from "../../kit/page.tsx";
import { useUrlState } from "../../kit/url-state.ts";
import { useWidth } from "../../kit/use-width.ts";
import { counted, formatCount, formatTime, inWords } from "../../text/format.ts";
import { type LogRow, matching, rowsOf } from "./log-rows.ts";
import { useLog } from "./use-log.ts";

const ROW_HEIGHT = 20;
/** Of the log's font, at its size in execution.css. */
const CHARACTER_WIDTH = 7.2;
/** Characters taken by the time, level and task; a narrow screen shows only the level. */
const GUTTER = { wide: 42, narrow: 10 };
const NARROW_BELOW = 640;
const STATUS_WORDS = { live: " · live", reconnecting: " · reconnecting", ended: "" };

export function LogView({ execution, tall }: { execution: Execution; tall: boolean }): ReactNode {
  const { id, state, taskRunList } = execution;
  const url = useUrlState();
  const { lines, status } = useLog(id, state.endDate);
  const [level = "TRACE"] = url.among("level", LOG_LEVELS);
  const text = url.get("q") ?? "";
  const taskRunId = url.get("task");
  const shown = useMemo(() => matching(lines, { level, text, taskRunId }), [lines, level, text, taskRunId]);
  return (
    <Card flush>
      <div className="toolbar">
        <SearchFilter label="Search the log" />
        <SelectFilter
          name="level"
          label="Level"
          any="All levels"
          values={LOG_LEVELS.slice(1)}
          inWords={(each) => `${inWords(each)} and up`}
        />
        {taskRunId && (
          <Button onClick={() => url.set({ task: undefined })}>
            Only {taskRunList?.find((taskRun) => taskRun.id === taskRunId)?.taskId} <X />
          </Button>
        )}
        <span className="muted grow end">
          {shown.length < lines.length && `${formatCount(shown.length)} of `}
          {counted(lines.length, "line")}
          {STATUS_WORDS[status]}
        </span>
        <a
          className="button quiet"
          href={requestOf("logs.get", { id }).url}
          download={`${id}.json`}
          aria-label="Download the log"
          title="Download the log"
        >
          <Download />
        </a>
      </div>
      <Lines lines={shown} marked={text} tall={tall}>
        {lines.length > 0
          ? "No line matches these filters."
          : status === "ended"
            ? "Nothing was logged."
            : "Waiting for the first line…"}
      </Lines>
    </Card>
  );
}

interface LinesProps {
  lines: LogEntry[];
  marked: string;
  tall: boolean;
  /** Shown when there are none. */
  children: ReactNode;
}

function Lines({ lines, marked, tall, children }: LinesProps): ReactNode {
  const scroller = useRef<HTMLElement>(null);
  const width = useWidth(scroller);
  const layout = width < NARROW_BELOW ? "narrow" : "wide";
  const columns = Math.max(20, Math.floor(width / CHARACTER_WIDTH) - GUTTER[layout]);
  const rows = useMemo(() => rowsOf(lines, columns), [lines, columns]);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 10,
  });

  // It stays at the end until the reader scrolls away.
  const [isAtEnd, setAtEnd] = useState(true);
  useEffect(() => {
    if (isAtEnd) scroller.current?.scrollTo({ top: rows.length * ROW_HEIGHT });
  }, [isAtEnd, rows]);
  const lastTop = useRef(0);
  function onScroll({ scrollHeight, scrollTop, clientHeight }: HTMLElement): void {
    if (scrollHeight - scrollTop - clientHeight < 2) setAtEnd(true);
    else if (scrollTop < lastTop.current) setAtEnd(false);
    lastTop.current = scrollTop;
  }

  return (
    <div className="log-frame">
      <section
        ref={scroller}
        className={`log ${layout} ${tall ? "tall" : ""}`}
        aria-label="Log"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
        tabIndex={0}
        onScroll={({ currentTarget }) => onScroll(currentTarget)}
      >
        {rows.length === 0 && <p className="log-empty">{children}</p>}
        <div className="virtual" style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ index, start }) => (
            <Row key={index} row={rows[index] as LogRow} top={start} marked={marked} />
          ))}
        </div>
      </section>
      {!isAtEnd && (
        <Button icon={ArrowDownToLine} onClick={() => setAtEnd(true)}>
          Go to the end
        </Button>
      )}
    </div>
  );
}

const Row = memo(function Row({ row, top, marked }: { row: LogRow; top: number; marked: string }): ReactNode {
  const { line, text, isFirst } = row;
  const at = marked ? text.toLowerCase().indexOf(marked.toLowerCase()) : -1;
  const task = line.attemptNumber ? `${line.taskId} #${line.attemptNumber + 1}` : line.taskId;
  return (
    <div className="log-row" data-level={line.level} style={{ top, height: ROW_HEIGHT }}>
      <span className="log-time">{isFirst && formatTime(line.timestamp, "millisecond")}</span>
      <span className="log-level">{isFirst && line.level}</span>
      <span className="log-task">{isFirst && task}</span>
      {at < 0 ? (
        <span>{text}</span>
      ) : (
        <span>
          {text.slice(0, at)}
          <mark>{text.slice(at, at + marked.length)}</mark>
          {text.slice(at + marked.length)}
        </span>
      )}
    </div>
  );
});
