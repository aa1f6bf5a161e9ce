import { splitFlowKey } from "../model/execution.ts";
import { firstIdAt } from "../model/ids.ts";
import { isInNamespace } from "../model/key-value.ts";
import type { LogLine } from "../model/log.ts";
import type { History, HistoryRange } from "../plugin/ports.ts";
import { ownerFolder } from "../store/files/storage.ts";
import { linesOfChunk } from "../store/log-chunks.ts";
import { executionSearch, flowsMatching } from "../store/queries/history.ts";
import { search } from "../store/queries/search.ts";
import { UNUSED_EXECUTION } from "../store/rules/prune.ts";
import type { LogRow } from "../store/schema.ts";
import type { Execution } from "./execution.ts";

const AT_ONCE = 200;

/** Removes history at a task's request. Like retention, it leaves what live work needs. */
export function historyFor(purger: Execution, signal: AbortSignal): History {
  const { store, storage } = purger.parts;

  /** Pages of the ended executions that began in the range. */
  async function* pages({ start, end, namespace, flowId, states }: HistoryRange): AsyncGenerator<{ id: string }[]> {
    const flows = await flowsMatching(store.read, (key) => {
      const name = splitFlowKey(key);
      return isInNamespace(name.namespace, namespace ?? name.namespace) && (flowId ?? name.flowId) === name.flowId;
    });
    for (let beyond: string | undefined = firstIdAt(end + 1); beyond !== undefined;) {
      signal.throwIfAborted();
      const { ids } = await search(
        store.read,
        executionSearch({ first: firstIdAt(start), beyond, flows, states }),
        AT_ONCE,
        0,
      );
      const unused = await store.read.queryEach<{ id: string }>(
        UNUSED_EXECUTION,
        ids.map((id) => ({ id })),
      );
      if (unused.length > 0) yield unused;
      beyond = ids[AT_ONCE - 1];
    }
  }

  async function removeLines(owners: { id: string }[], isUnwanted: (line: LogLine) => boolean): Promise<number> {
    const stored = await store.read.queryEach<LogRow>("SELECT * FROM logs WHERE executionId = :id", owners);
    let count = 0;
    const chunks = stored.flatMap((chunk) => {
      const lines = linesOfChunk(chunk.lines);
      const kept = lines.filter((line) => !isUnwanted(line));
      count += lines.length - kept.length;
      return kept.length < lines.length ? [{ ...chunk, lines: JSON.stringify(kept) }] : [];
    });
    if (chunks.length > 0) await purger.job.commit({ kind: "rewriteLogs", chunks });
    return count;
  }

  return {
    async purgeExecutions(range, wanted) {
      const counts = { executions: 0, logs: 0, files: 0 };
      for await (const page of pages(range)) {
        if (wanted.logs || wanted.executions) counts.logs += await removeLines(page, () => true);
        for (const { id } of wanted.files ? page : []) {
          await storage.removeFolder(ownerFolder({ kind: "executions", id }));
          counts.files++;
        }
        if (!wanted.executions) continue;
        counts.executions += (
          await purger.job.commit({ kind: "pruneExecutions", ids: page.map(({ id }) => id) })
        ).length;
      }
      return counts;
    },

    async purgeLogs(range, levels) {
      const isUnwanted = ({ time, level }: LogLine): boolean =>
        time >= range.start && time <= range.end && (levels?.includes(level) ?? true);
      let count = 0;
      // An execution that began before the range may have logged inside it.
      for await (const page of pages({ ...range, start: 0 })) count += await removeLines(page, isUnwanted);
      return count;
    },
  };
}
