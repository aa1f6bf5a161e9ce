import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useApi } from "../../api/queries.ts";
import type { FlowName, Overview } from "../../api/types.ts";
import { Card } from "../../kit/page.tsx";
import type { Tone } from "../../kit/status.tsx";
import { Time } from "../../kit/time.tsx";
import { useUrlState } from "../../kit/url-state.ts";
import { paths } from "../../shell/paths.ts";
import { formatCount, formatDuration } from "../../text/format.ts";
import { DurationChart, RunsChart, RunsLegend, sumOf } from "./charts.tsx";

const RANGES = ["1h", "6h", "24h", "7d", "30d"] as const;
const WAITING = ["CREATED", "QUEUED", "RESTARTED"] as const;
/** The service stops counting live executions here. */
const COUNT_CAP = 10_000;

function useRange(): (typeof RANGES)[number] {
  return useUrlState().among("range", RANGES)[0] ?? "24h";
}

export function useOverview(flow?: FlowName): UseQueryResult<Overview> {
  return useApi("overview.get", { range: useRange(), ...flow }, { keepLast: true });
}

export function RangeChoice(): ReactNode {
  const url = useUrlState();
  const chosen = useRange();
  return (
    <fieldset className="segments" aria-label="How far back">
      {RANGES.map((range) => (
        <button key={range} type="button" aria-pressed={range === chosen} onClick={() => url.set({ range })}>
          {range}
        </button>
      ))}
    </fieldset>
  );
}

/** The figures and charts of all flows, or of one. */
export function Dashboard({ overview, flow }: { overview: Overview; flow?: FlowName }): ReactNode {
  const { totals, live, triggers, oldestWaiting } = overview;
  const { SUCCESS = 0, WARNING = 0, FAILED = 0 } = totals.counts;
  const judged = SUCCESS + WARNING + FAILED;
  // Rounded down, so that one failure never reads as 100%.
  const rate = Math.floor((1000 * (SUCCESS + WARNING)) / judged) / 10;
  const liveCount = (count: number): string => (count > COUNT_CAP ? `${formatCount(COUNT_CAP)}+` : formatCount(count));
  const inStates = (...state: string[]): string => paths.executions({ ...flow, state });
  return (
    <>
      <div className="figures">
        <Figure name="Executions" value={formatCount(sumOf(totals.counts))} href={inStates()}>
          {judged > 0 ? `${rate}% succeeded` : "None ended in this time"}
        </Figure>
        <Figure
          name="Failed"
          value={formatCount(FAILED)}
          tone={FAILED > 0 ? "bad" : undefined}
          href={inStates("FAILED")}
        >
          {formatCount(WARNING)} with warnings
        </Figure>
        <Figure name="Running" value={liveCount(live.RUNNING)} href={inStates("RUNNING", "RETRYING", "PAUSED")}>
          {liveCount(live.RETRYING)} retrying, {liveCount(live.PAUSED)} paused
        </Figure>
        <Figure
          name="Backlog"
          value={liveCount(WAITING.reduce((sum, state) => sum + live[state], 0))}
          href={inStates(...WAITING)}
        >
          {oldestWaiting ? (
            <>
              Oldest from <Time of={oldestWaiting} />
            </>
          ) : (
            "Nothing is waiting"
          )}
        </Figure>
        <Figure
          name="Failing triggers"
          value={formatCount(triggers.FAILING)}
          tone={triggers.FAILING > 0 ? "bad" : undefined}
          href={flow ? `${paths.flow(flow)}/triggers` : "/triggers"}
        >
          {formatCount(triggers.OK)} healthy, {formatCount(triggers.PAUSED)} paused
        </Figure>
      </div>
      <div className="split">
        <Card title="Executions over time" actions={<RunsLegend counts={totals.counts} />}>
          <RunsChart overview={overview} />
        </Card>
        <Card
          title="Mean duration"
          actions={
            totals.meanMs !== undefined && <span className="muted">{formatDuration(totals.meanMs)} overall</span>
          }
        >
          <DurationChart overview={overview} />
        </Card>
      </div>
    </>
  );
}

interface FigureProps {
  name: string;
  value: string;
  href: string;
  tone?: Tone;
  children: ReactNode;
}

function Figure({ name, value, href, tone, children }: FigureProps): ReactNode {
  return (
    <Link href={href} className="card figure">
      <span>{name}</span>
      <strong data-tone={tone}>{value}</strong>
      <small>{children}</small>
    </Link>
  );
}
