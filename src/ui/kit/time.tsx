import { type ReactNode, useSyncExternalStore } from "react";
import { formatTime, fromNow, SECOND } from "../text/format.ts";

const TICK_MS = 5 * SECOND;

function onTick(listener: () => void): () => void {
  const timer = setInterval(listener, TICK_MS);
  return () => clearInterval(timer);
}

/** How long ago or how soon, with the exact time on hover. */
export function Time({ of }: { of: string | undefined }): ReactNode {
  useSyncExternalStore(onTick, () => Math.floor(Date.now() / TICK_MS));
  if (!of) return <span className="muted">–</span>;
  return (
    <time dateTime={of} title={formatTime(of, "full")}>
      {fromNow(Date.parse(of) - Date.now())}
    </time>
  );
}
