export { failTask } from "../../tasks/core/fail.ts";
export { logTask } from "../../tasks/core/log.ts";
export { returnTask } from "../../tasks/core/return.ts";
export { sleepTask } from "../../tasks/core/sleep.ts";
export { webhookTrigger } from "../../triggers/webhook/webhook.ts";
