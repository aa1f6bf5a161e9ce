import { mkdir, realpath, rm, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { scratchFolder } from "./daemon.ts";
import { locate, run } from "./programs.ts";

const SYSTEM_FOLDERS = ["bin", "lib", "lib64", "sbin"];

export interface Podman extends AsyncDisposable {
  /** Points `podman` at this instance. */
  env: Record<string, string | undefined>;
  run(...args: string[]): Promise<string>;
  /** Makes an image that runs this machine's programs, and has the file /etc/image-name to tell it by. */
  importImage(name: string, path?: string): Promise<void>;
  containers(): Promise<string[]>;
}

/**
 * A Podman with storage of its own, no network, and no way to reach a public registry. Images stay tiny because
 * every container gets this machine's /usr, and `sharing`, read-only. `wholeImages` is for images that bring their own.
 */
export async function startPodman({ sharing = [] as string[], wholeImages = false } = {}): Promise<Podman> {
  const folder = await scratchFolder("podman");
  const volumes = (wholeImages ? sharing : ["/usr", ...sharing]).map((path) => `${path}:${path}:ro`);
  const files = {
    CONTAINERS_CONF: `
      [containers]
      netns = "none"
      default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
      volumes = ${JSON.stringify(volumes)}
      [engine]
      runtime = "runc"
      cgroup_manager = "cgroupfs"
      events_logger = "none"
      tmp_dir = "${folder}/tmp"`,
    CONTAINERS_STORAGE_CONF: `
      [storage]
      driver = "${wholeImages ? "overlay" : "vfs"}"
      graphroot = "${folder}/graph"
      runroot = "${folder}/run"`,
    CONTAINERS_REGISTRIES_CONF: `
      registry = [
        { prefix = "*.io", blocked = true },
        { location = "127.0.0.1", insecure = true },
      ]`,
  };
  const env: Podman["env"] = { CONTAINER_HOST: undefined };
  for (const [name, content] of Object.entries(files)) {
    env[name] = join(folder, name);
    await writeFile(join(folder, name), content);
  }
  const podman = async (...args: string[]) => (await run("podman", args, { env: { ...process.env, ...env } })).stdout;

  return {
    env,
    run: podman,
    async importImage(name, path = "/usr/bin") {
      const root = await scratchFolder("image");
      for (const inner of ["etc", "tmp", "usr"]) await mkdir(join(root, inner));
      for (const link of SYSTEM_FOLDERS) await symlink(`usr/${link}`, join(root, link));
      await writeFile(join(root, "etc/image-name"), name);
      await run("tar", ["--mode=a+rX", "-C", root, "-cf", join(folder, "image.tar"), "."]);
      await podman("import", `--change=ENV PATH=${path}`, join(folder, "image.tar"), name);
      await rm(root, { recursive: true });
    },
    containers: async () => (await podman("ps", "--all", "--format={{.Names}}")).split("\n").filter(Boolean),
    async [Symbol.asyncDispose]() {
      await podman("rm", "--all", "--force");
      await rm(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

/** What containers must share, and an image's PATH, for `python3` to be the tests' Python. */
export async function pythonInContainers(): Promise<{ folders: string[]; path: string }> {
  const python = await locate("python");
  const venv = dirname(dirname(python));
  const base = dirname(dirname(await realpath(python)));
  return { folders: base === "/usr" ? [venv] : [venv, base], path: `${venv}/bin:/usr/bin` };
}
