import { type ChildProcess, execFile, spawn } from "node:child_process";
import type { Socket } from "node:net";

// `reap SESSION [ENGINE CONTAINER]` ends a script and returns once it is gone. A script leads a session of its own,
// which also holds the children that left its process group, as `timeout` does. Without /proc only the group ends.
const REAP = `
reap() {
  kill -s KILL -- "-$1"
  tries=0
  while members=$(grep -lsE "\\) [^ZX] [0-9]+ [0-9]+ $1 " /proc/[0-9]*/stat | cut -d/ -f3); [ -n "$members" ]; do
    kill -s KILL $members
    [ $((tries += 1)) -lt 100 ] || break
    sleep 0.05
  done
  [ -z "$3" ] || "$2" rm --force "$3"
}`;

// The input ends when the service does, however it dies.
const WATCH = `${REAP}
live=" "
while read -r change script; do
  case "$change$live" in
    +*) live="$live$script " ;;
    *" $script "*) live="\${live%%" $script "*} \${live#*" $script "}" ;;
  esac
done
for script in $live; do (IFS=:; reap $script) & done
wait`;

export interface ContainerName {
  engine: string;
  name: string;
}

/** For `host.shared`. */
export function createReaper(): Reaper {
  return new Reaper();
}

/** Keeps a small shell running beside the service, which ends the service's scripts if the service dies first. */
export class Reaper implements Disposable {
  private watcher: ChildProcess | undefined;

  /** To be a script's file descriptor 3. */
  get channel(): Socket {
    this.watcher ??= this.start();
    return this.watcher.stdin as Socket;
  }

  /**
   * Shell source for a script to begin with. Were the service to report the script instead, it could die between
   * starting it and reporting it.
   */
  enlistment(container: ContainerName | undefined): string {
    return `echo + ${entry("$$", container)} >&3; exec 3>&-;`;
  }

  release(session: number, container: ContainerName | undefined): void {
    this.watcher?.stdin?.write(`- ${entry(session, container)}\n`);
  }

  reap(session: number, container: ContainerName | undefined): Promise<void> {
    const args = entry(session, container).split(":");
    return new Promise((resolve) =>
      execFile("/bin/sh", ["-c", `${REAP}\nreap "$@"`, "reap", ...args], () => resolve()),
    );
  }

  [Symbol.dispose](): void {
    this.watcher?.stdin?.destroy();
  }

  private start(): ChildProcess {
    // Detached, so that a signal to the service's process group spares it.
    const watcher = spawn("/bin/sh", ["-c", WATCH, "tripline-reaper"], {
      stdio: ["pipe", "ignore", "ignore"],
      detached: true,
    });
    const forget = (): void => {
      if (this.watcher === watcher) this.watcher = undefined;
    };
    watcher.on("error", forget).on("exit", forget).unref();
    (watcher.stdin as Socket).on("error", forget).unref();
    return watcher;
  }
}

function entry(session: number | string, container: ContainerName | undefined): string {
  return container ? `${session}:${container.engine}:${container.name}` : String(session);
}
