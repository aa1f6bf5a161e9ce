import { delimiter, join } from "node:path";
import type { Host } from "../../../plugin/ports.ts";
import type { StepContext } from "../../../plugin/task.ts";
import { TaskError } from "../../../plugin/task-error.ts";
import { createLayout } from "../folder/layout.ts";
import { type Environment, inheritedEnvironment } from "../process/environment.ts";
import { runQuietly } from "../process/run-quietly.ts";
import { digest } from "./packages.ts";

const COMMAND_NOT_FOUND = 127;

// The environment sees the packages of the Python that it is made from, even when that is itself a virtual one. It
// borrows that Python's pip too, since installing its own takes seconds.
const CREATE_VENV = `
import importlib.util, pathlib, site, sys, venv

root = pathlib.Path(sys.argv[1])
stamp, made_from = root / "made-from", sys.executable + " " + sys.version
if stamp.exists() and stamp.read_text() == made_from:
    sys.exit()

has = importlib.util.find_spec
venv.create(root, clear=True, symlinks=True, with_pip=not has("pip") and bool(has("ensurepip")))
borrowed = [site.getusersitepackages()] * bool(site.ENABLE_USER_SITE) + site.getsitepackages()
lines = ["import site; site.addsitedir(%r)\\n" % folder for folder in borrowed]
(next(root.glob("lib/*/site-packages")) / "zz-borrowed.pth").write_text("".join(lines))

for name in ("pip", "pip3", "pip%d.%d" % sys.version_info[:2]):
    (root / "bin" / name).write_text(sys.argv[2])
    (root / "bin" / name).chmod(0o755)
stamp.write_text(made_from)
`;

// Executions of one flow share its environment, and two installs at once would corrupt it.
const LOCKING_PIP = `#!/bin/sh
exec "$(dirname "$0")/python" -c '
import fcntl, runpy, sys
del sys.path[0]
lock = open(sys.prefix + "/pip.lock", "w")
fcntl.flock(lock, fcntl.LOCK_EX)
runpy.run_module("pip", run_name="__main__", alter_sys=True)
' "$@"
`;

/** For `host.shared`: each folder that was checked since the service started, and whether its Python exists. */
function createVenvs(): Map<string, Promise<boolean>> {
  return new Map();
}

/**
 * The variables that put a local script in its flow's virtual environment, which is made on first use.
 * Undefined when the machine has no such Python.
 */
export async function flowVenv({ host, info }: StepContext<unknown>, python: string): Promise<Environment | undefined> {
  const folder = join(host.shared(createLayout).venvs, digest([info.namespace, info.flowId, python]));
  const venvs = host.shared(createVenvs);
  const made = venvs.getOrInsertComputed(folder, () => makeVenv(host, python, folder));

  let exists = false;
  try {
    exists = await made;
  } finally {
    if (!exists) venvs.delete(folder);
  }
  const { PATH } = host.shared(inheritedEnvironment).local;
  return exists ? { VIRTUAL_ENV: folder, PATH: [join(folder, "bin"), PATH].join(delimiter) } : undefined;
}

async function makeVenv(host: Host, python: string, folder: string): Promise<boolean> {
  // Several tasks may be waiting for it, so no one of them may abort it.
  const supervisor = { host, onAbort() {} };
  const command = [python, "-c", CREATE_VENV, folder, LOCKING_PIP];
  const { exitCode, lastError } = await runQuietly(supervisor, command, host.shared(inheritedEnvironment).local);
  if (exitCode === 0 || exitCode === COMMAND_NOT_FOUND) return exitCode === 0;
  throw new TaskError("script.no-venv", {
    problem: `${python} could not make a virtual environment in ${folder}: ${lastError}`,
    fix: "Check that it has its venv module, which Debian ships as python3-venv.",
  });
}
