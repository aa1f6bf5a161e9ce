export { httpDownload } from "../../tasks/http/download.ts";
export { httpRequest } from "../../tasks/http/request.ts";
export { slackIncomingWebhook } from "../../tasks/slack/incoming-webhook.ts";
export { httpTrigger } from "../../triggers/http.ts";
