import { manualPauseIn, signalKey } from "../store/journal-keys.ts";
import type { Execution } from "./execution.ts";

/** Holds back the execution's next attempts from the moment someone has paused it until it is resumed or halted. */
export function followManualPause(execution: Execution): void {
  const { journal, waits } = execution;
  const { isOn, resumeSignal } = manualPauseIn((key) => journal.entries.has(key));
  if (!isOn || execution.paused || execution.halt) return;
  const end = (): void => {
    execution.paused = undefined;
    execution.saveSoon();
    followManualPause(execution);
  };
  execution.paused = waits.wait({ key: signalKey(resumeSignal), shows: "PAUSED" }).then(end, end);
  execution.saveSoon();
}
