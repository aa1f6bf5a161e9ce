import { hashPassword } from "../../src/operations/people/passwords.ts";
import { HOOK_KEY } from "../support/service.ts";
import { casesOf, type Group, type Trial } from "./case.ts";
import { freshName } from "./data.ts";
import * as have from "./fixtures.ts";
import { type Given, requestFor } from "./requests.ts";
import { type Stage, sourceOf } from "./stage.ts";

type Row = (stage: Stage) => Given | Promise<Given>;

const nothing: Row = () => ({});
const wide = async (stage: Stage): Promise<Given> => ({ ...(await stage.once(have.wideFlow)) });
const hook = async (stage: Stage): Promise<Given> => ({ ...(await have.hook(stage)) });
const bigRun: Row = async (stage) => ({ id: (await stage.once(have.bigRun)).id });
const bigEvent: Row = async (stage) => ({ id: (await stage.once(have.bigRun)).eventId });
const talkative: Row = async (stage) => ({ id: (await stage.once(have.talkativeRun)).id });
const windows: Row = async (stage) => ({ ...(await stage.once(have.windows)).trigger });
const backfilling: Row = async (stage) => ({ ...(await have.backfilling(stage)) });
const push: Row = async (stage) => ({ ...(await wide(stage)), key: HOOK_KEY, body: stage.payload.json });

const newSource: Row = (stage) => ({
  body: sourceOf({ namespace: "sweep", flowId: freshName() }, have.wideFlowOf(stage)),
});

const asViewer =
  (row: Row): Row =>
  async (stage) => {
    const { token } = await stage.once(have.token);
    return { ...(await row(stage)), headers: { authorization: `Bearer ${token}` } };
  };

const one =
  (state: Parameters<typeof have.executionsIn>[1], body?: object): Row =>
  async (stage) => ({ id: (await have.executionsIn(stage, state)).id, body });

const many =
  (state: Parameters<typeof have.executionsIn>[1]): Row =>
  async (stage) => ({ body: (await have.executionsIn(stage, state, stage.size.objects)).flow });

const rangeOfWindows =
  (more?: object): Row =>
  async (stage) => {
    const { trigger, ...range } = await have.windows(stage);
    return { ...trigger, body: { ...range, ...more } };
  };

async function signedIn(stage: Stage): Promise<Record<string, string>> {
  const { url } = stage.service;
  const body = JSON.stringify(await stage.once(have.user));
  const response = await fetch(`${url}/api/v1/session`, { method: "POST", body, headers: { origin: url } });
  return { authorization: "", origin: url, cookie: response.headers.get("set-cookie")?.split(";")[0] ?? "" };
}

const ROWS: Record<string, Row> = {
  healthz: nothing,
  readyz: nothing,
  metrics: nothing,
  "openapi.json": nothing,
  "overview.get": nothing,
  "overview.get, of a flow": wide,

  "flows.list": () => ({ size: 50 }),
  "flows.list, text": () => ({ size: 50, q: "nowhere" }),
  "flows.names": nothing,
  "flows.inputs": wide,
  "flows.get": wide,
  "flows.get, as a viewer": asViewer(wide),
  "flows.revisions": wide,
  "flows.problems": nothing,
  "flows.create": newSource,
  "flows.validate": newSource,
  "flows.update": async (stage) => {
    const name = await have.wideFlow(stage);
    return { ...name, body: sourceOf(name, { ...have.wideFlowOf(stage), description: "Edited." }) };
  },
  "flows.delete": async (stage) => ({ ...(await have.wideFlow(stage)) }),
  "flows.schema": nothing,
  "flows.gallery": nothing,

  "executions.search": () => ({ brief: true }),
  "executions.search, as a viewer": asViewer(() => ({ brief: true })),
  "executions.search, a namespace": () => ({ brief: true, namespace: "depot" }),
  "executions.search, a label": () => ({ brief: true, labels: "team:data" }),
  "executions.search, large inputs": async (stage) => ({ brief: true, ...(await stage.once(have.heavyRuns)) }),
  "executions.search, text": () => ({ brief: true, q: "nowhere" }),
  "events.search": nothing,
  "events.search, a namespace": () => ({ namespace: "depot" }),
  "events.search, text": () => ({ q: "nowhere" }),
  why: () => ({ about: "s3://depot/manifest.csv" }),

  "executions.get": bigRun,
  "executions.get, as a viewer": asViewer(bigRun),
  "executions.get, no values": async (stage) => ({ ...(await bigRun(stage)), values: false }),
  "executions.follow": bigRun,
  "executions.file": (stage) => stage.once(have.bigFile),
  "logs.get": talkative,
  "logs.follow": talkative,
  "events.get": bigEvent,

  "executions.start": async (stage) => ({ ...(await wide(stage)), wait: true, body: { note: stage.payload.lines } }),
  "executions.kill": one("PAUSED"),
  "executions.restart": one("FAILED"),
  "executions.pause": one("RUNNING"),
  "executions.resumeForm": one("PAUSED"),
  "executions.resumeInputs": one("PAUSED"),
  "executions.resume": one("PAUSED"),
  "executions.label": one("SUCCESS", { checked: "yes" }),
  "executions.unqueue": async (stage) => ({ id: (await have.heldUp(stage)).id }),
  "executions.resumeMany": many("PAUSED"),
  "executions.killMany": many("PAUSED"),
  "executions.restartMany": many("FAILED"),
  "executions.replayMany": many("SUCCESS"),
  "executions.replay": bigRun,
  "events.replay": bigEvent,
  "webhook.get": async (stage) => ({ ...(await wide(stage)), key: HOOK_KEY }),
  "webhook.post": push,
  "webhook.put": push,

  "triggers.list": () => ({ size: 50 }),
  "triggers.get": hook,
  "triggers.pause": async (stage) => ({ ...(await have.wideFlow(stage)), triggerId: "hook" }),
  "triggers.resume": async (stage) => {
    const trigger = { ...(await have.wideFlow(stage)), triggerId: "hook" };
    await stage.call("triggers.pause", trigger);
    return trigger;
  },
  "triggers.update": async (stage) => ({
    body: { ...(await have.wideFlow(stage)), triggerId: "hook", disabled: true },
  }),
  "triggers.unlock": async (stage) => ({ ...(await have.heldUp(stage)).trigger }),
  "triggers.test": async (stage) => ({ ...(await hook(stage)), body: { body: stage.payload.rows } }),
  "triggers.next": windows,
  "windows.list": windows,
  "windows.summary": windows,
  "windows.rerun": rangeOfWindows(),
  "windows.cancel": rangeOfWindows(),
  "backfills.start": rangeOfWindows({ rerun: true }),
  "backfills.list": backfilling,
  "backfills.pause": backfilling,
  "backfills.resume": backfilling,
  "backfills.cancel": backfilling,

  "kv.list": (stage) => stage.once(have.manyKeys),
  "kv.get": (stage) => stage.once(have.bigKey),
  "kv.set": (stage) => ({ namespace: "sweep", key: "replaced", body: { value: stage.payload.rows } }),
  "kv.delete": have.bigKey,

  "session.get": nothing,
  "session.signIn": async (stage) => ({ body: await stage.once(have.user), headers: { origin: stage.service.url } }),
  "session.signOut": async (stage) => ({ headers: await signedIn(stage) }),
  // The real code is good for one use, and a wrong one goes the same way up to the commit.
  "session.setUp, refused": ({ service }) => ({
    body: { code: "wrong", name: "late", password: have.PASSWORD },
    headers: { origin: service.url },
  }),
  "session.changePassword": async (stage) => ({
    body: { current: have.PASSWORD, password: have.PASSWORD },
    headers: await signedIn(stage),
  }),
  "users.list": nothing,
  "users.add": () => ({ body: { name: freshName(), password: have.PASSWORD, role: "viewer" } }),
  "users.update": async (stage) => ({ name: (await stage.once(have.user)).name, body: { role: "admin" } }),
  "users.remove": async (stage) => ({ name: (await have.user(stage)).name }),
  "tokens.list": nothing,
  "tokens.create": () => ({ body: { name: freshName(), role: "viewer" } }),
  "tokens.revoke": async (stage) => ({ name: (await have.token(stage)).name }),
  "audit.list": nothing,
};

/** Hashing a password is slow on purpose, so the baseline does it as often. */
const PASSWORD_HASHES: Record<string, number> = {
  "session.signIn": 1,
  "session.setUp": 1,
  "session.changePassword": 2,
  "users.add": 1,
};

/** A request beside the same to a server that only syncs its body and answers with as many bytes. */
export function exchangeTrial(stage: Stage, operationId: string, given: Given): Trial & { answer: Buffer } {
  const request = requestFor(operationId, given);
  const trial = {
    answer: Buffer.alloc(0) as Buffer,
    async run() {
      trial.answer = await stage.send(request, operationId === "session.setUp" ? 401 : undefined);
    },
    async bare() {
      for (let left = PASSWORD_HASHES[operationId] ?? 0; left > 0; left--) await hashPassword(have.PASSWORD);
      await stage.bare.exchange(request, trial.answer.length);
    },
  };
  return trial;
}

export const routes: Group = {
  name: "routes",
  rounds: 2,
  cases: casesOf(ROWS, async (stage, row, operationId) => exchangeTrial(stage, operationId, await row(stage))),
};
