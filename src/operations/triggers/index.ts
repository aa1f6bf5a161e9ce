import { pauseTrigger, resumeTrigger, updateTrigger } from "./pause.ts";
import { getTrigger, listTriggers } from "./read.ts";
import { testTrigger } from "./test.ts";
import { unlockTrigger } from "./unlock.ts";

export const triggerOperations = [
  listTriggers,
  getTrigger,
  pauseTrigger,
  resumeTrigger,
  updateTrigger,
  unlockTrigger,
  testTrigger,
];
