import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { TOKEN, triplineBin } from "../support/service.ts";
import { type Case, casesOf, type Group, type Trial } from "./case.ts";
import { freshName, times } from "./data.ts";
import * as have from "./fixtures.ts";
import { type FlowName, type Stage, sourceOf } from "./stage.ts";

/** What follows the command's own words. */
type Row = (stage: Stage) => string[] | Promise<string[]>;

const none: Row = () => [];
const pathOf = (name: FlowName): string => Object.values(name).join("/");
const newFolder = ({ folder }: Stage): string => join(folder, freshName());
const backupFile = ({ folder }: Stage): string => join(folder, "backup.tar.gz");

const wide: Row = async (stage) => [pathOf(await stage.once(have.wideFlow))];
const hook: Row = async (stage) => [pathOf(await have.hook(stage))];
const bigRun: Row = async (stage) => [(await stage.once(have.bigRun)).id];
const bigEvent: Row = async (stage) => [(await stage.once(have.bigRun)).eventId];
const backfilling: Row = async (stage) => [pathOf(await stage.once(have.backfilling))];

const one =
  (state: Parameters<typeof have.executionsIn>[1]): Row =>
  async (stage) => [(await have.executionsIn(stage, state)).id];

const many =
  (state: Parameters<typeof have.executionsIn>[1]): Row =>
  async (stage) => ["--flow", pathOf((await have.executionsIn(stage, state, stage.size.objects)).flow)];

const rangeOfWindows: Row = async (stage) => {
  const { trigger, start, end } = await have.windows(stage);
  return [pathOf(trigger), start, end];
};

async function fileWith(stage: Stage, name: string, content: string): Promise<string> {
  const file = join(newFolder(stage), name);
  await mkdir(dirname(file));
  await writeFile(file, content);
  return file;
}

function flowFile(stage: Stage, keys?: object): Promise<string> {
  const source = sourceOf({ namespace: "sweep", flowId: freshName() }, { ...have.wideFlowOf(stage), ...keys });
  return fileWith(stage, "flow.yaml", source);
}

const eventFile = (stage: Stage): Promise<string> => fileWith(stage, "event.json", `{"body": ${stage.payload.json}}`);

function factoryTrigger(index: number): object {
  const recurrence = { frequency: "Hour", interval: 1 + (index % 12), startTime: "2027-01-01T00:00:00Z" };
  const pipelines = [{ pipelineReference: { type: "PipelineReference", referenceName: `load${index}` } }];
  return {
    type: "Microsoft.DataFactory/factories/triggers",
    name: `depot/trigger${index}`,
    properties: { type: "ScheduleTrigger", typeProperties: { recurrence }, pipelines },
  };
}

const OFFLINE: Record<string, Row> = {
  init: (stage) => [newFolder(stage)],
  validate: ({ folder }) => [join(folder, "flows")],
  run: async (stage) => [await flowFile(stage), "--event", await eventFile(stage)],
  next: async (stage) => {
    const triggers = [{ id: "often", type: "core.trigger.Schedule", cron: "*/7 6-18 * * 1-5" }];
    return [await flowFile(stage, { triggers }), "--count", `${stage.size.items}`];
  },
  eval: ({ size }) => [`{% for n in range(1, ${size.items}) %}{{ n | numberFormat('0.00') }} {% endfor %}`],
  "import adf": async (stage) => {
    const template = JSON.stringify({ resources: times(stage.size.items, factoryTrigger) });
    return [await fileWith(stage, "factory.json", template), "--out", newFolder(stage)];
  },
  "import crontab": async (stage) => {
    const lines = times(stage.size.items, (n) => `${n % 60} 4 * * * /opt/jobs/job${n}.sh --quiet\n`);
    return [await fileWith(stage, "jobs.cron", lines.join("")), "--out", newFolder(stage), "--timezone", "UTC"];
  },
};

const backUp: Row = (stage) => [backupFile(stage), "--force", "--data", join(stage.folder, "data"), ...stage.flags];

const ON_A_STORE: Record<string, Row> = {
  backup: backUp,
  restore: async (stage) => {
    if (!existsSync(backupFile(stage))) await node(stage, [triplineBin, "backup", ...(await backUp(stage))]);
    const data = newFolder(stage);
    return [backupFile(stage), "--data", data, ...(await stage.newStore(data)).flags];
  },
  status: none,
  "flows list": none,
  "flows get": wide,
  "flows revisions": wide,
  "flows save": async (stage) => [await flowFile(stage)],
  "flows delete": async (stage) => [pathOf(await have.wideFlow(stage))],
  "flows problems": none,
  "executions list": none,
  "executions get": bigRun,
  "executions start": wide,
  "executions kill": many("PAUSED"),
  "executions restart": many("FAILED"),
  "executions replay": many("SUCCESS"),
  "executions resume": many("PAUSED"),
  "executions pause": one("RUNNING"),
  "executions unqueue": async (stage) => [(await have.heldUp(stage)).id],
  "executions file": async (stage) => [...Object.values(await stage.once(have.bigFile)), "--output", "-"],
  logs: async (stage) => [(await stage.once(have.talkativeRun)).id],
  "events list": none,
  "events get": bigEvent,
  "events replay": bigEvent,
  why: () => ["s3://depot/manifest.csv"],
  replay: bigRun,
  "triggers list": none,
  "triggers get": hook,
  "triggers pause": hook,
  "triggers resume": hook,
  "triggers test": async (stage) => [...(await hook(stage)), "--event", await eventFile(stage)],
  "kv list": async (stage) => Object.values(await stage.once(have.manyKeys)),
  "kv get": async (stage) => Object.values(await stage.once(have.bigKey)),
  "kv set": () => ["sweep", "typed", "by hand"],
  "kv delete": async (stage) => Object.values(await have.bigKey(stage)),
  "windows list": async (stage) => [pathOf((await stage.once(have.windows)).trigger)],
  "windows rerun": rangeOfWindows,
  "windows cancel": rangeOfWindows,
  "backfill start": async (stage) => {
    const { trigger, start, end } = await have.windows(stage);
    return [pathOf(trigger), "--start", start, "--end", end, "--rerun", "--detach"];
  },
  "backfill status": backfilling,
  "backfill pause": backfilling,
  "backfill resume": backfilling,
  "backfill cancel": async (stage) => [pathOf(await have.backfilling(stage))],
  "users list": none,
  "users add": () => [freshName(), "--role", "viewer"],
  "users update": async (stage) => [(await stage.once(have.user)).name, "--role", "admin"],
  "users remove": async (stage) => [(await have.user(stage)).name],
  "tokens list": none,
  "tokens create": () => [freshName(), "--role", "viewer"],
  "tokens revoke": async (stage) => [(await have.token(stage)).name],
  audit: none,
  api: () => ["session.get"],
};

/** Gives the length of what it printed. */
async function node({ service }: Stage, words: string[]): Promise<number> {
  const env = { ...process.env, TRIPLINE_URL: service.url, TRIPLINE_TOKEN: TOKEN };
  const running = promisify(execFile)(process.execPath, words, { env, maxBuffer: Infinity, encoding: "buffer" });
  running.child.stdin?.on("error", () => {}).end(`${have.PASSWORD}\n`);
  return (await running).stdout.length;
}

const script = (source: string, argument: string): string[] => ["--eval", source, argument];
const PRINT_URL = "http.get(process.argv[1], (response) => response.pipe(process.stdout))";
const GZIP = "fs.createReadStream(process.argv[1]).pipe(zlib.createGunzip()).pipe(zlib.createGzip()).resume()";
const GUNZIP = `fs.createReadStream(process.argv[1]).pipe(zlib.createGunzip())
  .pipe(fs.createWriteStream(process.argv[1] + ".tar", { flush: true }))`;
const PARSE_YAML = `for (const name of fs.readdirSync(process.argv[1]))
  require("yaml").parse(fs.readFileSync(path.join(process.argv[1], name), "utf8"))`;

const parseFlows = ({ folder }: Stage): string[] => script(PARSE_YAML, join(folder, "flows"));

/** For the commands that read far more than they print. Any other is held against a Node that fetches and prints. */
const BARE: Record<string, (stage: Stage) => string[]> = {
  validate: parseFlows,
  backup: (stage) => script(GZIP, backupFile(stage)),
  restore: (stage) => script(GUNZIP, backupFile(stage)),
};

async function commandTrial(stage: Stage, row: Row, command: string): Promise<Trial> {
  const words = [resolve(triplineBin), ...command.split(" "), ...(await row(stage))];
  let printed = 0;
  return {
    async run() {
      printed = await node(stage, words);
    },
    bare: () => node(stage, BARE[command]?.(stage) ?? script(PRINT_URL, `${stage.bare.url}/exchange/${printed}`)),
  };
}

const serve: Case = {
  subject: "serve",
  async prepare(stage) {
    await stage.stop();
    return { run: () => stage.start(), tidy: () => stage.quiet(), bare: () => node(stage, parseFlows(stage)) };
  },
};

export const commands: Group = {
  name: "commands",
  rounds: 1,
  cases: [
    ...casesOf(OFFLINE, commandTrial).map((each) => ({ ...each, storeless: true })),
    serve,
    ...casesOf(ON_A_STORE, commandTrial),
  ],
};
