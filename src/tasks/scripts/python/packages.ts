import { createHash } from "node:crypto";
import { shellWords } from "../../../model/shell-words.ts";

// It runs where the script does, in a container too, since only there is it known which Python the packages must fit.
// Its standard output is the answer, so the script's own is kept open as descriptor 4.
const INSTALL_ONCE = `
import fcntl, os, shutil, subprocess, sys, sysconfig

cache, *packages = sys.argv[1:]
target = os.path.join(cache, "%s-%s" % (sys.implementation.cache_tag, sysconfig.get_platform()))
with open(target + ".lock", "w") as lock:
    fcntl.flock(lock, fcntl.LOCK_EX)
    if not os.path.isdir(target):
        print("Installing", ", ".join(packages), file=open(4, "w", closefd=False), flush=True)
        partial = target + ".partial"
        shutil.rmtree(partial, ignore_errors=True)
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-warn-conflicts", "--target", partial, "--"]
        if subprocess.call(pip + packages, stdout=4):
            sys.exit("pip could not install the dependencies: " + ", ".join(packages))
        os.rename(partial, target)
print(target)
`;

/** Shell source that installs the packages below `cache`, unless they are there, and puts them on the paths. */
export function packagesLine(cache: string, packages: string[]): string {
  return [
    `{ TRIPLINE_PACKAGES=$(python3 -c ${shellWords(INSTALL_ONCE, cache, ...packages)}); } 4>&1 || exit`,
    'export PYTHONPATH="$TRIPLINE_PACKAGES${PYTHONPATH:+:$PYTHONPATH}" PATH="$TRIPLINE_PACKAGES/bin:$PATH"',
  ].join("\n");
}

/** A folder name for whatever these parts identify. */
export function digest(parts: string[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 20);
}
