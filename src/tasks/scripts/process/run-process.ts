import { constants } from "node:os";
import { shellWords } from "../../../model/shell-words.ts";
import type { TaskContext } from "../../../plugin/task.ts";
import { TaskError } from "../../../plugin/task-error.ts";
import { feed } from "./feed.ts";
import { enlistment, MARK_VARIABLE, reap, reaperEntry, type Traces } from "./reaper.ts";
import { createSpawner, type Spawner } from "./spawner.ts";
import type { Report } from "./spawner-program.ts";
import { mayHaveStrays } from "./strays.ts";

/** How long a script has to tidy up after SIGTERM, and how long its children may go on printing after it exits. */
const GRACE_MS = 2000;
/** Shells add this to the number of the signal that ended a process. */
const SIGNALLED = 128;

export type Supervisor = Pick<TaskContext<unknown>, "host" | "onAbort">;

export interface TextSink {
  write(text: string): void;
  end(): void;
}

export interface Sinks {
  stdout: TextSink;
  stderr: TextSink;
}

export interface Launch extends Traces {
  /** For /bin/sh. */
  source: string;
  folder?: string;
  env: NodeJS.ProcessEnv;
}

/** Gives the exit code, or throws the reason for an abort. Either way, nothing that the process started is left. */
export function runProcess({ host, onAbort }: Supervisor, launch: Launch, sinks: Sinks): Promise<number> {
  const watched = new WatchedProcess(launch, sinks);
  onAbort((reason) => watched.cutShort(reason));
  return watched.run(host.shared(createSpawner));
}

class WatchedProcess {
  private readonly startedAt = performance.now();
  private session: number | undefined;
  private exit: { code: number | null; signal: NodeJS.Signals | null } | undefined;
  private isClosed = false;
  /** The spawner has nothing more to say. */
  private isLost = false;
  private fault: Error | undefined;
  private onChange: (() => void) | undefined;

  constructor(
    private readonly launch: Launch,
    private readonly sinks: Sinks,
  ) {}

  cutShort(reason: Error): void {
    this.fault ??= reason;
    this.onChange?.();
  }

  async run(spawner: Spawner): Promise<number> {
    if (this.fault) throw this.fault;
    const { source, folder = "/", env, mark } = this.launch;
    const lines = [enlistment(this.launch), `cd ${shellWords(folder)} || exit`, `eval ${shellWords(source)}`];
    const spawned = spawner.spawn(feed(mark ? { ...env, [MARK_VARIABLE]: mark } : env, lines), (report) =>
      this.receive(report),
    );

    await this.until(() => this.session !== undefined && (this.exit ?? this.fault) !== undefined);
    const { session } = this;
    if (session !== undefined) await this.endSession(session);
    if (!this.isClosed) spawned.abandon();
    spawned.release(session === undefined ? undefined : reaperEntry(session, this.launch));

    this.sinks.stdout.end();
    this.sinks.stderr.end();
    if (this.fault) throw this.fault;
    return this.exitCode;
  }

  private get exitCode(): number {
    return this.exit?.code ?? SIGNALLED + constants.signals[this.exit?.signal ?? "SIGKILL"];
  }

  private async endSession(session: number): Promise<void> {
    if (this.fault) signalGroup(session, "SIGTERM");
    await this.until(() => this.isClosed, GRACE_MS);
    const endedByItself = this.isClosed && !this.fault && this.exitCode < SIGNALLED;
    if (endedByItself && !(await this.mayHaveLeftProcesses(session))) return;
    await reap(reaperEntry(session, this.launch), { hasExited: this.exit !== undefined });
    // A daemon that left the session and dropped its mark can hold the pipes for ever.
    await this.until(() => this.isClosed, GRACE_MS);
  }

  private async mayHaveLeftProcesses(session: number): Promise<boolean> {
    const { mark } = this.launch;
    if (signalGroup(session, 0)) return true;
    return mark !== undefined && mayHaveStrays(session, mark, performance.now() - this.startedAt);
  }

  private receive(report: Report): void {
    switch (report.kind) {
      case "output":
        this.sinks[report.stream].write(report.text);
        return;
      case "started":
        this.session = report.pid;
        break;
      case "exited":
        this.exit = report;
        break;
      case "closed":
        this.isClosed = true;
        break;
      case "failed":
        this.isLost = true;
        this.fault ??= new TaskError("script.not-run", { problem: `The script could not be run: ${report.message}.` });
    }
    this.onChange?.();
  }

  /** The limit is in real time, since that is what processes live in. */
  private async until(holds: () => boolean, limit?: number): Promise<void> {
    if (this.isLost || holds()) return;
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      if (limit !== undefined) timer = setTimeout(resolve, limit);
      this.onChange = () => (this.isLost || holds()) && resolve();
    });
    clearTimeout(timer);
  }
}

/** False when the group has no member left. */
function signalGroup(leader: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-leader, signal);
  } catch {
    return false;
  }
}
