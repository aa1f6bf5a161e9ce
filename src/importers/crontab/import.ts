import { basename, resolve } from "node:path";
import { zoneNamed } from "../../calendar/zone.ts";
import type { SourceLocation } from "../../model/problem.ts";
import { Draft, idFrom, uniqueIds } from "../draft.ts";
import { Findings, startOf } from "../findings.ts";
import { readSources, type Source } from "../sources.ts";
import { checkNamespace, type Destination, type ImportReport, writeFlows } from "../write-flows.ts";
import { type Assignment, badLine, type Job, readAssignment, readJob, splitInput, splitUser } from "./lines.ts";
import { scheduleKeys } from "./schedule.ts";
import { commandTask, type Variable } from "./task.ts";

export interface CrontabOptions extends Destination {
  /** Of the machine that cron ran on. `CRON_TZ` overrides it. */
  timezone: string;
  /** A system crontab names a user on each line. Left out, it is told from the file. */
  kind?: "user" | "system";
}

/** What editors and package managers leave beside a crontab, and cron passes over. */
const LEFTOVER = /(~|\.(bak|old|orig|swp|disabled|dpkg-\w+|rpm\w+))$|^(#|README)/i;
const SECRET_NAME = /PASSW|SECRET|TOKEN|API_?KEY|ACCESS_KEY|_(PASS|PWD)$/i;
const NOT_CARRIED_OVER = new Map([
  ["MAILTO", "No mail is sent. Output goes to the execution's log, and a core.trigger.Flow can report failures."],
  ["RANDOM_DELAY", "Jobs start on time, with no random delay."],
]);

export function importCrontab(paths: readonly string[], options: CrontabOptions): ImportReport {
  checkNamespace(options.namespace);
  zoneNamed(options.timezone);
  const findings = new Findings();
  const names = { flow: uniqueIds(), secret: uniqueIds() };
  for (const source of readSources(paths, (name) => !LEFTOVER.test(name), findings)) {
    new Crontab(source, options, findings, names).read();
  }
  return writeFlows(findings, options);
}

/** One file, read from the top, since a variable holds for the jobs below it. */
class Crontab {
  private readonly lines: string[];
  private readonly isSystem: boolean;
  private readonly variables = new Map<string, Variable>();
  private comments: string[] = [];

  constructor(
    private readonly source: Source,
    private readonly options: CrontabOptions,
    private readonly findings: Findings,
    private readonly unique: Record<"flow" | "secret", (id: string) => string>,
  ) {
    this.lines = source.text.split("\n").map((line) => line.trimStart());
    this.isSystem = options.kind ? options.kind === "system" : looksLikeSystem(source.file, this.lines);
  }

  read(): void {
    if (!this.source.wasNamed && !this.lines.some(readJob)) {
      this.findings.passedOver.push(this.source.file);
      return;
    }
    for (const [index, line] of this.lines.entries()) {
      if (line.startsWith("#")) {
        this.comments.push(line.replace(/^#+/, "").trim());
        continue;
      }
      const at = startOf(this.source.file, index + 1);
      if (line !== "") this.findings.attempt(at, undefined, () => this.readLine(line, at));
      this.comments = [];
    }
  }

  private readLine(line: string, at: SourceLocation): void {
    const assignment = readAssignment(line);
    const job = readJob(line);
    if (assignment) this.assign(assignment, at);
    else if (job) this.addJob(job, at);
    else throw badLine("The line is neither a variable nor a job.", "A job has five time fields, then its command.");
  }

  private assign({ name, value }: Assignment, at: SourceLocation): void {
    const secretName = value && SECRET_NAME.test(name) ? this.unique.secret(name.toUpperCase()) : undefined;
    this.variables.set(name, { value, secretName });
    const difference = secretName
      ? `Its value is not copied into the flows. They read the secret ${secretName}.`
      : value && NOT_CARRIED_OVER.get(name);
    if (!difference) return;
    this.findings.problems.push({
      code: "import.variable",
      severity: "warning",
      at,
      problem: `${name}: ${difference}`,
    });
  }

  private addJob(job: Job, at: SourceLocation): void {
    const schedule = scheduleKeys(job.schedule);
    const timezone = zoneNamed(this.variables.get("CRON_TZ")?.value || this.options.timezone).name;
    const { user, rest } = this.isSystem ? splitUser(job.rest) : { user: undefined, rest: job.rest };
    const command = splitInput(rest.replace(/(?<!\\)\s+$/, ""));
    const id = this.unique.flow(idFrom(programOf(command.command)));

    const draft = new Draft(id, `Job "${id}"`, at);
    const task = commandTask({ ...command, user, variables: this.variables }, draft);
    const trigger = {
      id: "schedule",
      type: "core.trigger.Schedule",
      ...schedule,
      timezone,
      allowConcurrent: true,
      recoverMissedSchedules: "NONE",
      disabled: draft.isHeldBack || undefined,
    };
    // Not a job that was commented out, nor the heading of the columns.
    const prose = this.comments.filter((text) => !readJob(text) && !/^m\s+h\s+dom\b/.test(text));
    draft.flow = { description: prose.join("\n").trim() || undefined, triggers: [trigger], tasks: [task] };
    this.findings.drafts.push(draft);
  }
}

/** A copy of a system crontab shows by its jobs for root, which is the name of no command. */
function looksLikeSystem(file: string, lines: string[]): boolean {
  const isInSystemPlace = /\/etc\/crontab$|\/cron\.d\/[^/]+$/.test(resolve(file));
  return isInSystemPlace || lines.some((line) => /^root\s/.test(readJob(line)?.rest ?? ""));
}

/** A name for the job: that of its script if it runs one, or else of its first real program. */
function programOf(command: string): string {
  const script = /([^\s/"']+)\.(?:sh|py|[cm]?js|rb|php|pl)\b/.exec(command)?.[1];
  const programs = command.split(/&&|\|\||;/).map((part) => /^[\s({]*(?:\w+=\S*\s+)*(\S*)/.exec(part)?.[1] ?? "");
  return script ?? (basename(programs.find((word) => !/^(cd|test|\[|sleep|\.|source|)$/.test(word)) ?? "") || "job");
}
