import type { ReactNode } from "react";
import { FINAL_STATES } from "../../../model/states.ts";
import type { Overview } from "../../api/types.ts";
import { type Tone, toneOf } from "../../kit/status.tsx";
import { formatCount, formatDuration, formatTime, HOUR, inWords } from "../../text/format.ts";

type Counts = Overview["totals"]["counts"];
type Bucket = Overview["buckets"][number];

interface Piece {
  name: string;
  tone: Tone | "accent";
  value: number;
}

export function sumOf(counts: Counts): number {
  return Object.values(counts).reduce((sum, count) => sum + count, 0);
}

export function RunsLegend({ counts }: { counts: Counts }): ReactNode {
  return FINAL_STATES.filter((state) => counts[state]).map((state) => (
    <span key={state} className="legend">
      <i data-fill={toneOf(state)} /> {inWords(state)}
    </span>
  ));
}

export function RunsChart({ overview }: { overview: Overview }): ReactNode {
  const piecesOf = ({ counts }: Bucket): Piece[] =>
    FINAL_STATES.map((state) => ({ name: inWords(state), tone: toneOf(state), value: counts[state] ?? 0 }));
  return <BarChart name="Executions" overview={overview} piecesOf={piecesOf} format={formatCount} />;
}

export function DurationChart({ overview }: { overview: Overview }): ReactNode {
  const piecesOf = ({ meanMs = 0 }: Bucket): Piece[] => [{ name: "Mean", tone: "accent", value: meanMs }];
  return <BarChart name="Mean duration" overview={overview} piecesOf={piecesOf} format={formatDuration} />;
}

/** The least round, even number that is no less than this, so that the middle line is round too. */
function roundTop(value: number): number {
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  const tops = [1, 1.2, 1.6, 2, 3, 4, 6, 8, 10].map((step) => step * magnitude);
  return tops.find((top) => top >= value && top % 2 === 0) ?? value;
}

interface BarChartProps {
  name: string;
  overview: Overview;
  piecesOf(bucket: Bucket): Piece[];
  format(value: number): string;
}

function BarChart({ name, overview: { buckets, stepMs }, piecesOf, format }: BarChartProps): ReactNode {
  const bars = buckets.map((bucket) => {
    const pieces = piecesOf(bucket).filter(({ value }) => value > 0);
    return { start: bucket.start, pieces, total: pieces.reduce((sum, { value }) => sum + value, 0) };
  });
  const highest = Math.max(...bars.map(({ total }) => total));
  const top = roundTop(highest);
  const labelEvery = Math.ceil(bars.length / 4);
  return (
    <div className="chart" role="img" aria-label={`${name} over time, at most ${format(highest)}`}>
      <div className="chart-scale">
        <span>{format(top)}</span>
        <span>{format(top / 2)}</span>
        <span>0</span>
      </div>
      <div className="chart-bars">
        {bars.map(({ start, pieces }, index) => (
          <div key={start} className="chart-bar" data-late={index > bars.length / 2}>
            {pieces.map(({ name, tone, value }) => (
              <i key={name} data-fill={tone} style={{ height: `${(100 * value) / top}%` }} />
            ))}
            {index % labelEvery === 0 && <small>{formatTime(start, stepMs > HOUR ? "day" : "minute")}</small>}
            <div className="chart-tip">
              <b>{formatTime(start, "dayAndMinute")}</b>
              {pieces.map(({ name, tone, value }) => (
                <span key={name} className="legend">
                  <i data-fill={tone} /> {name} <b>{format(value)}</b>
                </span>
              ))}
            </div>
          </div>
        ))}
      </div>
    </div>
  );
}
