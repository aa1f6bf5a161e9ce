export { alertTrigger } from "../../triggers/alert.ts";
export {
  executionFlow,
  executionLabels,
  executionNamespace,
  executionOutputs,
  executionStatus,
  hasRetryAttempt,
  multipleCondition,
} from "../../triggers/flow/conditions.ts";
export { flowTrigger } from "../../triggers/flow/flow-trigger.ts";
