import { execFile } from "node:child_process";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { parse as parseCsv } from "csv-parse/sync";
import { stringify as printCsv } from "csv-stringify/sync";
import { casesOf, type Group, type Trial } from "./case.ts";
import { chain, step, times } from "./data.ts";
import * as have from "./fixtures.ts";
import { exchangeTrial } from "./routes.ts";
import type { Stage } from "./stage.ts";

export interface TaskCase {
  /** The task's keys, without `id` and `type`. */
  keys: object;
  /** The flow has so many of it in a row. One by default. */
  copies?: number;
  /** What templates see as `inputs.note`. */
  note?: string;
  /** The URI that they see as `inputs.file`. */
  file?: string;
  state?: string;
  /** What the baseline does on top of the request that starts the flow. */
  bare?(): unknown;
}

export type TaskRow = (stage: Stage) => TaskCase | Promise<TaskCase>;

export const FILE = "{{ inputs.file }}";
const NOTE = "{{ inputs.note }}";

export const linesFile = async (stage: Stage): Promise<string> => (await stage.once(have.bigFile)).path;
const csvFile = async (stage: Stage): Promise<string> => (await have.storedFile(stage, stage.payload.csv)).path;
const child = (stage: Stage): Promise<object> => stage.deploy({ tasks: [step("only")] });

async function localFile({ folder, payload }: Stage): Promise<string> {
  await writeFile(join(folder, "shipments"), payload.lines);
  return join(folder, "shipments");
}

const repeated =
  (keys: object): TaskRow =>
  ({ size }) => ({ keys, copies: size.tasks });

const around =
  (key: string, keys?: object): TaskRow =>
  ({ size }) => ({ keys: { ...keys, [key]: chain(size.tasks) } });

const loopOver =
  (key: string): TaskRow =>
  ({ size }) => ({ keys: { [key]: times(size.items, String), tasks: [step("each")] } });

/** A task on the full-sized file, beside the same work on its text and a synced write of the result. */
const onFile =
  (keys: object, convert: (text: string) => string = (text) => text): TaskRow =>
  async (stage) => {
    const local = await stage.once(localFile);
    const bare = async (): Promise<void> => stage.bare.keep(convert(await readFile(local, "utf8")));
    return { keys, file: await linesFile(stage), bare };
  };

const rowsIn = (text: string): object[] =>
  text
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
const asLines = (rows: object[]): string => rows.map((row) => JSON.stringify(row)).join("\n");

/** A script that counts the file's lines, beside its interpreter alone. */
const script =
  (keys: object, interpreter: string, flag: string, source: string): TaskRow =>
  async (stage) => {
    await stage.once(localFile);
    const bare = (): Promise<unknown> => promisify(execFile)(interpreter, [flag, source], { cwd: stage.folder });
    return { keys: { inputFiles: { shipments: FILE }, ...keys }, file: await linesFile(stage), bare };
  };

const SHELL = "wc -l shipments";
const PYTHON = "print(sum(1 for line in open('shipments', 'rb')))";
const NODE = "console.log(require('fs').readFileSync('shipments', 'utf8').split('\\n').length)";

const post = (url: string, body: string): Promise<string> =>
  fetch(url, { method: "POST", body }).then((response) => response.text());

const purge: TaskRow = async (stage) => {
  const { flow } = await have.executionsIn(stage, "FAILED", stage.size.objects);
  return { keys: { ...flow, endDate: have.hoursAgo(-1) } };
};

const ROWS: Record<string, TaskRow> = {
  "core.debug.Return": repeated({ format: "{{ execution.id }}" }),
  "core.debug.Return, a large value": ({ payload }) => ({ keys: { format: NOTE }, note: payload.lines }),
  "core.debug.Return, beside a large input": ({ payload, size }) => ({
    keys: { format: "{{ inputs.note | length }}" },
    copies: size.tasks,
    note: payload.lines,
  }),
  "core.debug.Return, jq": ({ payload }) => ({
    keys: { format: "{{ inputs.note | jq('map(.weight) | add') }}" },
    note: payload.json,
    bare: () => JSON.parse(payload.json),
  }),
  "core.output.OutputValues": ({ payload }) => ({
    keys: { values: { rows: "{{ fromJson(inputs.note) }}" } },
    note: payload.json,
    bare: () => JSON.stringify(JSON.parse(payload.json)),
  }),
  "core.log.Log": repeated({ message: "At {{ task.id }}" }),
  "core.log.Log, a large value": ({ payload }) => ({ keys: { message: NOTE }, note: payload.lines }),
  "core.log.PurgeLogs": purge,
  "core.execution.PurgeExecutions": purge,
  "core.execution.Assert": repeated({ conditions: ["{{ flow.namespace == 'sweep' }}"] }),
  "core.execution.Labels": repeated({ labels: { at: "{{ task.id }}" } }),
  "core.execution.Exit": repeated({}),
  "core.execution.Fail": ({ size }) => ({ keys: { allowFailure: true }, copies: size.tasks, state: "WARNING" }),

  "core.flow.Sequential": around("tasks"),
  "core.flow.AllowFailure": around("tasks"),
  "core.flow.WorkingDirectory": around("tasks"),
  "core.flow.If": around("then", { condition: "{{ true }}" }),
  "core.flow.Switch": around("defaults", { value: "{{ flow.id }}", cases: { never: [step("never")] } }),
  "core.flow.LoopUntil": around("tasks", { condition: "{{ true }}" }),
  "core.flow.Parallel": ({ size }) => ({ keys: { tasks: times(size.tasks, (n) => step(`branch${n}`)) } }),
  "core.flow.Dag": ({ size }) => {
    const parents = (n: number): string[] => [n - 1, n - 2].filter((each) => each >= 0).map((each) => `node${each}`);
    return { keys: { tasks: times(size.tasks, (n) => ({ task: step(`node${n}`), dependsOn: parents(n) })) } };
  },
  "core.flow.ForEach": loopOver("values"),
  "core.flow.Loop": loopOver("values"),
  "core.flow.EachSequential": loopOver("value"),
  "core.flow.EachParallel": loopOver("value"),
  "core.flow.Sleep": ({ size }) => ({
    keys: { duration: "PT0.001S" },
    copies: size.tasks,
    bare: () => sleep(size.tasks),
  }),
  "core.flow.Pause": ({ size }) => ({
    keys: { pauseDuration: "PT0.001S" },
    copies: size.tasks,
    bare: () => sleep(size.tasks),
  }),
  "core.flow.Subflow": async (stage) => ({
    keys: await stage.once(child),
    copies: stage.size.tasks,
    // Each child's start and end must be synced before the next begins.
    async bare() {
      for (let synced = 0; synced < 2 * stage.size.tasks; synced++) await stage.bare.keep("{}");
    },
  }),
  "core.flow.ForEachItem": async (stage) => {
    const batch = { rows: Math.ceil(stage.payload.rows.length / stage.size.objects) };
    return onFile({ ...(await stage.once(child)), items: FILE, batch })(stage);
  },

  "core.kv.Set": ({ payload }) => ({ keys: { key: "replaced", value: NOTE }, note: payload.json }),
  "core.kv.Get": async (stage) => ({ keys: await stage.once(have.bigKey) }),
  "core.kv.GetKeys": async (stage) => ({ keys: await stage.once(have.manyKeys) }),
  "core.kv.Delete": async (stage) => ({ keys: await have.bigKey(stage) }),
  "core.kv.PurgeKV": async (stage) => ({
    keys: { namespaces: [(await have.manyKeys(stage)).namespace], expiredOnly: false },
  }),

  "core.storage.Write": ({ payload, bare }) => ({
    keys: { content: NOTE },
    note: payload.lines,
    bare: () => bare.keep(payload.lines),
  }),
  "core.storage.Size": async (stage) => ({ keys: { uri: FILE }, file: await linesFile(stage) }),
  "core.storage.Concat": onFile({ files: [FILE, FILE] }, (text) => text + text),
  "core.storage.Split": onFile({ from: FILE, partitions: 4 }),
  "serdes.json.JsonToIon": onFile({ from: FILE }, (text) => asLines(rowsIn(text))),
  "serdes.json.IonToJson": onFile({ from: FILE }, (text) => asLines(rowsIn(text))),
  "serdes.csv.IonToCsv": onFile({ from: FILE }, (text) => printCsv(rowsIn(text), { header: true })),
  "serdes.csv.CsvToIon": async (stage) => ({
    keys: { from: FILE },
    file: await stage.once(csvFile),
    bare: () => stage.bare.keep(asLines(parseCsv(stage.payload.csv, { columns: true }))),
  }),

  "scripts.shell.Commands": script({ commands: [SHELL] }, "sh", "-c", SHELL),
  "scripts.shell.Script": script({ script: SHELL }, "sh", "-c", SHELL),
  "scripts.python.Commands": script({ commands: [`python3 -c "${PYTHON}"`] }, "python3", "-c", PYTHON),
  "scripts.python.Script": script({ script: PYTHON }, "python3", "-c", PYTHON),
  "scripts.node.Commands": script({ commands: [`node -e "${NODE}"`] }, "node", "-e", NODE),
  "scripts.node.Script": script({ script: NODE }, "node", "-e", NODE),

  "core.http.Request": ({ payload, bare }) => ({
    keys: { uri: bare.url, method: "POST", body: NOTE },
    note: payload.json,
    bare: () => post(bare.url, payload.json),
  }),
  "core.http.Download": ({ payload, bare }) => {
    const uri = bare.serve(payload.lines);
    return { keys: { uri }, bare: async () => bare.keep(await (await fetch(uri)).bytes()) };
  },
  "slack.notifications.SlackIncomingWebhook": ({ size, bare }) => ({
    keys: { url: bare.url, messageText: "**{{ task.id }}** is done" },
    copies: size.tasks,
    async bare() {
      for (let sent = 0; sent < size.tasks; sent++) await post(bare.url, '{"text": "*task* is done"}');
    },
  }),
  "azure.datafactory.CreateRun": ({ size, bare }) => ({
    keys: { endpoint: bare.url, accessToken: "any", workspaceName: "depot", pipelineName: "load", wait: false },
    copies: size.tasks,
    async bare() {
      for (let sent = 0; sent < size.tasks; sent++) await post(bare.url, "{}");
    },
  }),
};

/** A run by hand, until its answer says that it has ended. */
export async function taskTrial(stage: Stage, row: TaskRow, type: string): Promise<Trial> {
  const { keys, copies = 1, note, file, state = "SUCCESS", bare } = await row(stage);
  const flow = await stage.deploy({
    inputs: [have.NOTE, { id: "file", type: "FILE", required: false }],
    tasks: times(copies, (index) => ({ id: `task${index}`, type, ...keys })),
  });
  const exchange = exchangeTrial(stage, "executions.start", { ...flow, wait: true, body: { note, file } });
  return {
    run: exchange.run,
    async tidy() {
      const execution = JSON.parse(exchange.answer.toString());
      if (execution.state.current === state) return;
      throw new Error(`It ended ${execution.state.current}: ${execution.taskRunList.at(-1)?.attempts[0]?.error}`);
    },
    async bare() {
      await exchange.bare();
      await bare?.();
    },
  };
}

export const tasks: Group = { name: "tasks", rounds: 2, cases: casesOf(ROWS, taskTrial) };
