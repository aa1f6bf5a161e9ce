export { kafkaConsume } from "../../tasks/kafka/consume.ts";
export { kafkaProduce } from "../../tasks/kafka/produce.ts";
export { csvToIon } from "../../tasks/serdes/csv-to-ion.ts";
export { ionToCsv } from "../../tasks/serdes/ion-to-csv.ts";
export { ionToJson, jsonToIon } from "../../tasks/serdes/json.ts";
export { sqsConsume } from "../../tasks/sqs/consume.ts";
export { sqsPublish } from "../../tasks/sqs/publish.ts";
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
export { kafkaTrigger } from "../../triggers/kafka/polling.ts";
export { kafkaRealtimeTrigger } from "../../triggers/kafka/realtime.ts";
export { sqsTrigger } from "../../triggers/sqs/polling.ts";
export { sqsRealtimeTrigger } from "../../triggers/sqs/realtime.ts";
