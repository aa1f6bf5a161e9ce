import {
  Ban,
  CircleCheck,
  CircleDashed,
  CircleMinus,
  CirclePause,
  CircleStop,
  CircleX,
  Clock,
  Copy,
  Funnel,
  Hourglass,
  Layers,
  LoaderCircle,
  type LucideIcon,
  RotateCw,
  SkipForward,
  TriangleAlert,
} from "lucide-react";
import type { ReactNode } from "react";
import type { Outcome } from "../../model/event.ts";
import type { State } from "../../model/states.ts";
import type { TimeWindow, Trigger } from "../api/types.ts";
import { inWords } from "../text/format.ts";

export type StatusName = State | Outcome | Trigger["health"] | TimeWindow["state"] | "FINISHED";
export type Tone = "good" | "bad" | "warn" | "busy" | "wait" | "idle";

/** Each has a shape and a word as well as a colour. */
const LOOKS: Record<StatusName, [Tone, LucideIcon]> = {
  SUCCESS: ["good", CircleCheck],
  OK: ["good", CircleCheck],
  STARTED: ["good", CircleCheck],
  FINISHED: ["good", CircleCheck],
  FAILED: ["bad", CircleX],
  FAILING: ["bad", CircleX],
  INVALID: ["bad", CircleX],
  REJECTED: ["bad", Ban],
  WARNING: ["warn", TriangleAlert],
  RETRYING: ["warn", RotateCw],
  KILLING: ["warn", CircleStop],
  RUNNING: ["busy", LoaderCircle],
  RESTARTED: ["busy", RotateCw],
  BATCHED: ["busy", Layers],
  CREATED: ["wait", CircleDashed],
  QUEUED: ["wait", Clock],
  PENDING: ["idle", Clock],
  WAITING: ["wait", Hourglass],
  PAUSED: ["wait", CirclePause],
  HELD: ["wait", CirclePause],
  KILLED: ["idle", CircleStop],
  CANCELLED: ["idle", Ban],
  RETRIED: ["idle", RotateCw],
  SKIPPED: ["idle", SkipForward],
  SUPERSEDED: ["idle", SkipForward],
  UPCOMING: ["idle", CircleDashed],
  DUPLICATE: ["idle", Copy],
  FILTERED: ["idle", Funnel],
  EMPTY: ["idle", CircleMinus],
};

export function toneOf(status: StatusName): Tone {
  return LOOKS[status][0];
}

export function Status({ of, iconOnly }: { of: StatusName; iconOnly?: boolean }): ReactNode {
  const [tone, Icon] = LOOKS[of];
  return (
    <span className={iconOnly ? "status-icon" : "status"} data-tone={tone} title={iconOnly ? inWords(of) : undefined}>
      <Icon className={of === "RUNNING" ? "spin" : undefined} />
      <span className={iconOnly ? "unseen" : undefined}>{inWords(of)}</span>
    </span>
  );
}
