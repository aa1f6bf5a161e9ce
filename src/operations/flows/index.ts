import { getFlowSchema, getGallery, validateFlows } from "./authoring.ts";
import { createFlow, deleteFlow, updateFlow } from "./edit.ts";
import { getFlow, listFlows, listProblems, listRevisions } from "./read.ts";

export const flowOperations = [
  listFlows,
  getFlow,
  listRevisions,
  listProblems,
  createFlow,
  updateFlow,
  deleteFlow,
  validateFlows,
  getFlowSchema,
  getGallery,
];
