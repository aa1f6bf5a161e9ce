import { type ChildProcess, execFile, spawn } from "node:child_process";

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

// Lines of `+ ENTRY` and `- ENTRY` keep the list. The input ends when the service does, however it dies.
const WATCH = `${REAP}
live=" "
while read -r change script; do
  case "$change$live" in
    +*) live="$live$script " ;;
    *" $script "*) live="\${live%%" $script "*} \${live#*" $script "}" ;;
  esac
done
for script in $live; do reap $(echo "$script" | tr : " ") & done
wait`;

export interface ContainerName {
  engine: string;
  name: string;
}

/** A small shell beside the service, which ends the service's scripts if the service dies first. */
export function startReaper(): ChildProcess {
  // Detached, so that a signal to the service's process group spares it.
  return spawn("/bin/sh", ["-c", WATCH, "tripline-reaper"], { stdio: ["pipe", "ignore", "ignore"], detached: true });
}

/** How the reaper knows a script. */
export function reaperEntry(session: number | string, container: ContainerName | undefined): string {
  return container ? `${session}:${container.engine}:${container.name}` : String(session);
}

/**
 * Shell source for a script to begin with, given the reaper's input as descriptor 3. Were the service to report the
 * script instead, it could die between starting it and reporting it.
 */
export function enlistment(container: ContainerName | undefined): string {
  return `echo + ${reaperEntry("$$", container)} >&3; exec 3>&-`;
}

export function reap(entry: string): Promise<void> {
  const args = ["-c", `${REAP}\nreap "$@"`, "reap", ...entry.split(":")];
  return new Promise((resolve) => execFile("/bin/sh", args, () => resolve()));
}
