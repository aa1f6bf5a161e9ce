import { type ChildProcess, execFile, spawn } from "node:child_process";

/** Holds a script's mark. Whatever the script starts inherits it, also across `setsid`. */
export const MARK_VARIABLE = "TRIPLINE_SCRIPT_ID";

// `reap SESSION [MARK [ENGINE CONTAINER]]` ends a script and returns once it is gone. A script leads a session of its
// own, which also holds the children that left its process group, as `timeout` does. Those that left the session are
// known by the mark. Without /proc only the group ends.
// Once the leader has exited, a process with its id is a stranger. No id is given out while a session has it.
const REAP = `
reused() { [ -n "$exited" ] && [ -e "/proc/$1" ]; }
members() {
  in_session=$(grep -lsE "\\) [^ZX] [0-9]+ [0-9]+ $1 " /proc/[0-9]*/stat)
  reused "$1" || echo "$in_session"
  [ -z "$2" ] || grep -lszxF "${MARK_VARIABLE}=$2" /proc/[0-9]*/environ
}
reap() {
  reused "$1" || kill -s KILL -- "-$1"
  tries=0
  while pids=$(members "$1" "$2" | cut -d/ -f3); [ -n "$pids" ]; do
    kill -s KILL $pids
    [ $((tries += 1)) -lt 100 ] || break
    sleep 0.05
  done
  [ -z "$4" ] || "$3" rm --force "$4"
}`;

// Lines of `+ ENTRY` and `- ENTRY` keep the list. The input ends when the service does, however it dies.
const WATCH = `${REAP}
exited=
live=" "
while read -r change script; do
  case "$change$live" in
    +*) live="$live$script " ;;
    *" $script "*) live="\${live%%" $script "*} \${live#*" $script "}" ;;
  esac
done
for script in $live; do (IFS=:; set -- $script; unset IFS; reap "$@") & done
wait`;

/** How to find what a script leaves outside its session. */
export interface Traces {
  /** Unique to the script. A container engine gets none, since its own daemons must outlive the script. */
  mark?: string;
  container?: { engine: string; name: string };
}

/** A small shell beside the service, which ends the service's scripts if the service dies first. */
export function startReaper(): ChildProcess {
  // Detached, so that a signal to the service's process group spares it.
  return spawn("/bin/sh", ["-c", WATCH, "tripline-reaper"], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
    // When a script has started this service, the reaper must outlive that script to end this service's own.
    env: { ...process.env, [MARK_VARIABLE]: undefined },
  });
}

/** How the reaper knows a script. */
export function reaperEntry(session: number | string, { mark = "", container }: Traces): string {
  return [session, mark, container?.engine, container?.name].join(":");
}

/**
 * Shell source for a script to begin with, given the reaper's input as descriptor 3. Were the service to report the
 * script instead, it could die between starting it and reporting it.
 */
export function enlistment(traces: Traces): string {
  return `echo + ${reaperEntry("$$", traces)} >&3; exec 3>&-`;
}

export function reap(entry: string, { hasExited }: { hasExited: boolean }): Promise<void> {
  const args = ["-c", `${REAP}\nexited=${hasExited ? "yes" : ""}\nreap "$@"`, "reap", ...entry.split(":")];
  return new Promise((resolve) => execFile("/bin/sh", args, () => resolve()));
}
