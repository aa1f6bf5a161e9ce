import type { Api } from "../../operations/index.ts";

const FLOW = "/flows/{namespace}/{flowId}";
const TRIGGER = "/triggers/{namespace}/{flowId}/{triggerId}";

/** The operations that the console uses. The compiler holds each route against the service's own. */
export const ROUTES = {
  "overview.get": "GET /overview",

  "flows.list": "GET /flows/search",
  "flows.names": "GET /flows/names",
  "flows.inputs": `POST ${FLOW}/inputs`,
  "flows.get": `GET ${FLOW}`,
  "flows.revisions": `GET ${FLOW}/revisions`,
  "flows.problems": "GET /flows/problems",
  "flows.create": "POST /flows",
  "flows.update": `PUT ${FLOW}`,
  "flows.delete": `DELETE ${FLOW}`,
  "flows.validate": "POST /flows/validate",
  "flows.schema": "GET /flows/schema",
  "flows.gallery": "GET /flows/gallery",

  "executions.start": "POST /executions/{namespace}/{flowId}",
  "executions.search": "GET /executions/search",
  "executions.get": "GET /executions/{id}",
  "executions.file": "GET /executions/{id}/file",
  "executions.kill": "DELETE /executions/{id}/kill",
  "executions.restart": "POST /executions/{id}/restart",
  "executions.replay": "POST /executions/{id}/replay",
  "executions.resumeForm": "GET /executions/{id}/resume",
  "executions.resumeInputs": "POST /executions/{id}/resume/inputs",
  "executions.resume": "POST /executions/{id}/resume",
  "executions.killMany": "POST /executions/kill/by-query",
  "executions.restartMany": "POST /executions/restart/by-query",
  "executions.replayMany": "POST /executions/replay/by-query",
  "executions.resumeMany": "POST /executions/resume/by-query",
  "logs.get": "GET /logs/{id}",
  "logs.follow": "GET /logs/{id}/follow",

  "events.search": "GET /events",
  "events.get": "GET /events/{id}",
  "events.replay": "POST /events/{id}/replay",
  why: "GET /why",

  "triggers.list": "GET /triggers",
  "triggers.get": `GET ${TRIGGER}`,
  "triggers.next": `GET ${TRIGGER}/next`,
  "triggers.pause": `POST ${TRIGGER}/pause`,
  "triggers.resume": `POST ${TRIGGER}/resume`,
  "triggers.test": `POST ${TRIGGER}/test`,
  "backfills.start": `POST ${TRIGGER}/backfill`,
  "backfills.list": `GET ${TRIGGER}/backfill`,
  "backfills.pause": `POST ${TRIGGER}/backfill/pause`,
  "backfills.resume": `POST ${TRIGGER}/backfill/resume`,
  "backfills.cancel": `POST ${TRIGGER}/backfill/cancel`,
  "windows.list": `GET ${TRIGGER}/windows`,
  "windows.summary": `GET ${TRIGGER}/windows/summary`,
  "windows.rerun": `POST ${TRIGGER}/windows/rerun`,
  "windows.cancel": `POST ${TRIGGER}/windows/cancel`,

  "kv.list": "GET /namespaces/{namespace}/kv",
  "kv.get": "GET /namespaces/{namespace}/kv/{key}",
  "kv.set": "PUT /namespaces/{namespace}/kv/{key}",
  "kv.delete": "DELETE /namespaces/{namespace}/kv/{key}",

  "session.get": "GET /me",
  "session.signIn": "POST /session",
  "session.signOut": "DELETE /session",
  "session.setUp": "POST /setup",
  "session.changePassword": "PUT /me/password",
  "users.list": "GET /users",
  "users.add": "POST /users",
  "users.update": "PUT /users/{name}",
  "users.remove": "DELETE /users/{name}",
  "tokens.list": "GET /tokens",
  "tokens.create": "POST /tokens",
  "tokens.revoke": "DELETE /tokens/{name}",
  "audit.list": "GET /audit",
} as const satisfies { [Each in keyof Api]?: Api[Each]["route"] };

export type Name = keyof typeof ROUTES;
export type Input<N extends Name> = Api[N]["input"];
export type Output<N extends Name> = Api[N]["output"];

/** Where one field is the whole body, and the others go in the query. */
export const BODY_FIELDS: { [N in Name]?: keyof Input<N> & string } = {
  "flows.create": "source",
  "flows.update": "source",
  "flows.validate": "source",
  "flows.inputs": "inputs",
  "executions.start": "inputs",
  "executions.resumeInputs": "inputs",
  "executions.resume": "inputs",
  "triggers.test": "variables",
};
