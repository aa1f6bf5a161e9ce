import { closeBatch } from "../batches/close.ts";
import { batchHeld, wakeBatches } from "../batches/join.ts";
import { admitParcels } from "../batches/parcels.ts";
import { noteFact } from "../facts.ts";
import { admit } from "./admit.ts";
import { amendCursor } from "./amend-cursor.ts";
import { recordChange, withdrawRecord } from "./audit.ts";
import { claim } from "./claim.ts";
import { signal, stop } from "./control.ts";
import { changeFlow, shareFolderView } from "./flows.ts";
import { reportTrigger } from "./health.ts";
import { endJob, requeue, sleepJob, wakeJob } from "./jobs.ts";
import { changeKeyValue, purgeKeyValues } from "./key-values.ts";
import { applyLimits, regate } from "./limits.ts";
import { reportMissing } from "./missing.ts";
import { heartbeat, join, leave } from "./nodes.ts";
import { dropNotices, notify } from "./notices.ts";
import { addLabels, unlock, unqueue } from "./overrides.ts";
import { caughtUp, setPaused } from "./pause.ts";
import { changePeople } from "./people.ts";
import { finish, progress } from "./progress.ts";
import { pruneEvents, pruneExecutions, pruneIdentities, pruneRecords, reclaimSpace, rewriteLogs } from "./prune.ts";
import { restart } from "./restart.ts";
import { reopenSlot, settleSlot } from "./settle-slot.ts";
import { setOutcome, start } from "./start.ts";
import { takeSlots } from "./take-slots.ts";

/**
 * Every kind of change, in the order in which a batch applies them: what frees a gate comes before what takes one, and
 * claiming comes last so that it sees the rest. A change that names a `flow` holds that flow's lock.
 */
export const rules = {
  join,
  noteFact,
  changeFlow,
  shareFolderView,
  progress,
  // Before the execution that it retries lets go of its gates.
  startRetry: start,
  finish,
  settleSlot,
  sleepJob,
  endJob,
  stop,
  signal,
  applyLimits,
  regate,
  requeue,
  unqueue,
  unlock,
  addLabels,
  setPaused,
  reportTrigger,
  closeBatch,
  batchHeld,
  admit,
  admitParcels,
  reportMissing,
  takeSlots,
  amendCursor,
  start,
  restart,
  reopenSlot,
  setOutcome,
  caughtUp,
  wakeBatches,
  dropNotices,
  notify,
  wakeJob,
  pruneExecutions,
  pruneEvents,
  pruneIdentities,
  pruneRecords,
  reclaimSpace,
  rewriteLogs,
  changeKeyValue,
  purgeKeyValues,
  changePeople,
  recordChange,
  withdrawRecord,
  heartbeat,
  leave,
  claim,
};

type Rules = typeof rules;

export type Change = Parameters<Rules[keyof Rules]>[0][number];

export type ResultOf<C extends Change> =
  Awaited<ReturnType<Rules[C["kind"]]>> extends (infer Result)[] ? Result : undefined;
