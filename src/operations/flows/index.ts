import { getFlowSchema, getGallery, validateFlows } from "./authoring.ts";
import { createFlow, deleteFlow, updateFlow } from "./edit.ts";
import { askInputs } from "./inputs.ts";
import { getFlow, listFlowNames, listFlows, listProblems, listRevisions } from "./read.ts";

export const flowOperations = [
  listFlows,
  listFlowNames,
  getFlow,
  askInputs,
  listRevisions,
  listProblems,
  createFlow,
  updateFlow,
  deleteFlow,
  validateFlows,
  getFlowSchema,
  getGallery,
];
