import { cancelBackfill, listBackfills, pauseBackfill, resumeBackfill, startBackfill } from "./backfill.ts";
import { nextFirings } from "./next.ts";
import { cancelWindows, listWindows, rerunWindows, summariseWindows } from "./windows.ts";

export const timeOperations = [
  nextFirings,
  listWindows,
  summariseWindows,
  rerunWindows,
  cancelWindows,
  startBackfill,
  listBackfills,
  pauseBackfill,
  resumeBackfill,
  cancelBackfill,
];
