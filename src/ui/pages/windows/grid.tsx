import { useQuery } from "@tanstack/react-query";
import { useVirtualizer } from "@tanstack/react-virtual";
import {
  type CSSProperties,
  type KeyboardEvent,
  type MouseEvent,
  memo,
  type ReactNode,
  useEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import { call } from "../../api/client.ts";
import { queryClient } from "../../api/queries.ts";
import type { TriggerName, WindowSummary } from "../../api/types.ts";
import { toast } from "../../kit/toasts.tsx";
import { useWidth } from "../../kit/use-width.ts";
import { inWords, MINUTE, wallClock } from "../../text/format.ts";
import { columnsFor, indexRuns, type Run, runsWithin } from "./layout.ts";

export type WindowRange = TriggerName & { start?: string; end?: string };

const ROW_HEIGHT = 22;
const LABEL_WIDTH = 150;
const CELL_WIDTH = { least: 14, most: 34 };
/** Windows whose start times are asked for at once. */
const BLOCK = 1000;

/**
 * States come from the summary, which is small for any number of windows. Times do not follow from it, since calendars
 * are uneven, so they are asked for as they come into view.
 */
function startTimes(range: WindowRange, index: number, total: number) {
  const block = Math.floor(index / BLOCK);
  const size = Math.min(BLOCK, total - block * BLOCK);
  return {
    queryKey: ["window starts", range, block, size],
    staleTime: MINUTE,
    async queryFn(): Promise<string[]> {
      const { results } = await call("windows.list", { ...range, order: "OLDEST_FIRST", page: block + 1, size: BLOCK });
      return results.map(({ windowStart }) => windowStart);
    },
  };
}

interface GridProps {
  range: WindowRange;
  summary: WindowSummary;
  chosen: number | undefined;
  onChoose(windowStart: string | undefined): void;
}

/** The newest row is at the top. A row draws its runs rather than its cells, so it is a few elements whatever its width. */
export function Grid({ range, summary, chosen, onChoose }: GridProps): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const room = useWidth(scroller) - LABEL_WIDTH;
  const { runs, total } = useMemo(() => indexRuns(summary), [summary]);
  const span = Date.parse(summary.runs.at(-1)?.end ?? "") - Date.parse(summary.runs[0]?.start ?? "");
  const columns = columnsFor(span / total, Math.floor(room / CELL_WIDTH.least));
  const cellWidth = Math.min(CELL_WIDTH.most, Math.floor(room / columns));
  const rows = room > 0 ? Math.ceil(total / columns) : 0;
  const list = useVirtualizer({
    count: rows,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 5,
    paddingStart: 12,
    paddingEnd: 12,
  });

  // The cursor moves at once, and the URL follows when the window's time is known.
  const [cursor, setCursor] = useState(chosen);
  const latestAsked = useRef<number>(undefined);
  useEffect(() => setCursor(chosen), [chosen]);
  const cursorRow = cursor === undefined ? undefined : rows - 1 - Math.floor(cursor / columns);
  useEffect(() => {
    if (cursorRow !== undefined) list.scrollToIndex(cursorRow);
  }, [cursorRow, list]);

  function choose(index: number): void {
    if (index < 0 || index >= total) return;
    setCursor(index);
    latestAsked.current = index;
    queryClient.fetchQuery(startTimes(range, index, total)).then(
      (starts) => latestAsked.current === index && onChoose(starts[index % BLOCK]),
      (error: Error) => toast(error.message, "bad"),
    );
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: columns, ArrowDown: -columns }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    choose(cursor === undefined ? total - 1 : cursor + step);
  }

  function onClick({ target, clientX }: MouseEvent): void {
    const cells = (target as HTMLElement).closest<HTMLElement>("[data-first]");
    if (cells)
      choose(Number(cells.dataset.first) + Math.floor((clientX - cells.getBoundingClientRect().left) / cellWidth));
  }

  return (
    <div
      ref={scroller}
      className="window-grid"
      role="application"
      aria-label="Windows by state. The arrow keys choose one."
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the arrow keys.
      tabIndex={0}
      style={{ "--cell": `${cellWidth}px` } as CSSProperties}
      onKeyDown={onKeyDown}
      onClick={onClick}
    >
      <div className="virtual" style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index: row, start }) => {
          const first = (rows - 1 - row) * columns;
          return (
            <div key={first} className="window-row" style={{ top: start, height: ROW_HEIGHT }}>
              {!list.isScrolling || queryClient.getQueryData(startTimes(range, first, total).queryKey) ? (
                <RowLabel range={range} first={first} total={total} />
              ) : (
                <small />
              )}
              <Cells runs={runs} first={first} columns={columns} cursor={row === cursorRow ? cursor : undefined} />
            </div>
          );
        })}
      </div>
    </div>
  );
}

const RowLabel = memo(function RowLabel({
  range,
  first,
  total,
}: {
  range: WindowRange;
  first: number;
  total: number;
}): ReactNode {
  const start = useQuery(startTimes(range, first, total)).data?.[first % BLOCK];
  return <small>{start && wallClock(start)}</small>;
});

interface CellsProps {
  runs: Run[];
  first: number;
  columns: number;
  cursor: number | undefined;
}

const Cells = memo(function Cells({ runs, first, columns, cursor }: CellsProps): ReactNode {
  const cells = (count: number): string => `calc(${count} * var(--cell))`;
  return (
    <div className="window-cells" data-first={first}>
      {runsWithin(runs, first, columns).map((run) => (
        <i key={run.first} data-window={run.state} title={inWords(run.state)} style={{ width: cells(run.count) }} />
      ))}
      {cursor !== undefined && <span className="window-cursor" style={{ left: cells(cursor - first) }} />}
    </div>
  );
});
