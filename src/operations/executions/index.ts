import { killExecution, replayExecution, restartOne } from "./actions.ts";
import { killMany, replayMany, restartMany } from "./bulk.ts";
import { followLogs, getLogs } from "./logs.ts";
import { labelExecution, pauseExecution, unqueueExecution } from "./overrides.ts";
import { downloadFile, followExecution, getExecution } from "./read.ts";
import { askResumeInputs, getResumeForm, resumeExecution, resumeMany } from "./resume.ts";
import { searchExecutions } from "./search.ts";
import { startExecution } from "./start.ts";

export const executionOperations = [
  startExecution,
  searchExecutions,
  getExecution,
  followExecution,
  downloadFile,
  getLogs,
  followLogs,
  killExecution,
  restartOne,
  replayExecution,
  pauseExecution,
  unqueueExecution,
  labelExecution,
  getResumeForm,
  askResumeInputs,
  resumeExecution,
  resumeMany,
  killMany,
  restartMany,
  replayMany,
];
