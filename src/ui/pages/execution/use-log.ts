import { useEffect, useRef, useState, useSyncExternalStore } from "react";
import { requestOf } from "../../api/client.ts";
import type { Output } from "../../api/routes.ts";
import type { LogEntry } from "../../api/types.ts";

/** A long log comes in many batches at once, and is drawn once for all that come in this time. */
const GATHER_MS = 100;
const RECONNECT_MS = 2000;

export interface Log {
  lines: LogEntry[];
  status: "live" | "ended" | "reconnecting";
}

function onVisibilityChange(listener: () => void): () => void {
  document.addEventListener("visibilitychange", listener);
  return () => document.removeEventListener("visibilitychange", listener);
}

/**
 * Follows an execution's log. A hidden tab lets go of the stream, since a browser has only six connections to a host
 * for all its tabs. `endDate` changes on a restart, which opens a log that had ended.
 */
export function useLog(id: string, endDate: string | undefined): Log {
  const isHidden = useSyncExternalStore(onVisibilityChange, () => document.hidden);
  const received = useRef({ lines: [] as LogEntry[], next: 0 });
  const [log, setLog] = useState<Log>({ lines: [], status: "live" });

  // biome-ignore lint/correctness/useExhaustiveDependencies: `endDate` is there to open the stream again.
  useEffect(() => {
    if (isHidden) return undefined;
    const sofar = received.current;
    let source: EventSource;
    let status: Log["status"] = "live";
    let drawing: number | undefined;
    let reconnecting: number | undefined;

    function drawSoon(next: Log["status"]): void {
      status = next;
      drawing ??= window.setTimeout(() => {
        drawing = undefined;
        setLog({ lines: [...sofar.lines], status });
      }, GATHER_MS);
    }

    // Left to itself, an EventSource would ask again from the start.
    function reconnect(): void {
      source.close();
      drawSoon("reconnecting");
      reconnecting = window.setTimeout(connect, RECONNECT_MS);
    }

    function connect(): void {
      source = new EventSource(requestOf("logs.follow", { id, after: sofar.next }).url);
      source.addEventListener("error", reconnect);
      source.addEventListener("failure", reconnect);
      source.addEventListener("message", ({ data }) => {
        const batch: Output<"logs.follow"> = JSON.parse(data);
        for (const line of batch.lines) sofar.lines.push(line);
        sofar.next = batch.next;
        if (batch.ended) source.close();
        drawSoon(batch.ended ? "ended" : "live");
      });
    }

    connect();
    return () => {
      source.close();
      clearTimeout(drawing);
      clearTimeout(reconnecting);
    };
  }, [id, endDate, isHidden]);

  return log;
}
