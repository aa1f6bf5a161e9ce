// Where each server's program comes from: PATH, or else a cache folder that it is installed into once.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { chmod, mkdir, mkdtemp, realpath, rm, symlink } from "node:fs/promises";
import { homedir, machine } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";

export const run = promisify(execFile);
export const isRoot = process.getuid?.() === 0;

// PostgreSQL will not run as root, and nobody else can read root's home.
const cache = process.env.TRIPLINE_TEST_CACHE ?? join(isRoot ? "/var/cache" : `${homedir()}/.cache`, "tripline-test");

interface Program {
  /** Its place inside the folder that `install` fills. */
  path: string;
  /** Its name on PATH, if it can be there. */
  command?: string;
  install(folder: string): Promise<unknown>;
  howToGet: string;
}

function fromConda(...packages: string[]): Program["install"] {
  return (folder) =>
    run("micromamba", ["create", "-qy", "-p", folder, "--override-channels", "-c", "conda-forge", ...packages]);
}

/** Unpacks it, which starts no service. */
function fromDebian(packageName: string): Program["install"] {
  return async (folder) => {
    await mkdir(folder);
    await run("sh", ["-c", `apt-get download ${packageName} && dpkg -x ${packageName}_*.deb .`], { cwd: folder });
  };
}

function condaTool(command: string, ...packages: string[]): Program {
  const howToGet = `Put \`${command}\` on PATH, or install micromamba.`;
  return { command, path: `bin/${command}`, install: fromConda(...packages), howToGet };
}

function systemPackage(command: string, ...others: string[]): Program {
  return {
    command,
    path: `usr/bin/${command}`,
    install: () => Promise.reject(new Error(`${command} must be installed for the whole system.`)),
    howToGet: `Install the system's packages: ${[command, ...others].join(", ")}.`,
  };
}

const programs = {
  chromium: systemPackage("chromium"),
  minio: {
    command: "minio",
    path: "bin/minio",
    install: fromConda("minio-server"),
    howToGet: "Put `minio` on PATH, or install micromamba.",
  },
  postgres: {
    command: "initdb",
    path: "bin/initdb",
    install: fromConda("postgresql"),
    howToGet: "Put PostgreSQL's `initdb` on PATH, or install micromamba.",
  },
  redis: {
    command: "redis-server",
    path: "bin/redis-server",
    install: fromConda("redis-server"),
    howToGet: "Put `redis-server` on PATH, or install micromamba.",
  },
  pgbouncer: {
    command: "pgbouncer",
    path: "usr/sbin/pgbouncer",
    async install(folder) {
      await mkdir(folder);
      const unpack = "apt-get download pgbouncer && dpkg -x pgbouncer_*.deb . && usr/sbin/pgbouncer --version";
      await run("sh", ["-c", unpack], { cwd: folder });
    },
    howToGet: "Install the `pgbouncer` package and put it on PATH.",
  },
  moto: {
    command: "moto_server",
    path: "bin/moto_server",
    async install(folder) {
      await run("python3", ["-m", "venv", folder]);
      await run(join(folder, "bin/pip"), ["install", "-q", "moto[server]"]);
    },
    howToGet: "Run `pip install 'moto[server]'`.",
  },
  kafka: {
    path: "libs",
    install: (folder) =>
      run("mvn", [
        "--batch-mode",
        `--file=${new URL("kafka.pom.xml", import.meta.url).pathname}`,
        "dependency:copy-dependencies",
        `-DoutputDirectory=${folder}/libs`,
      ]),
    howToGet: "Install a JDK and Maven.",
  },
  podman: systemPackage("podman", "runc"),
  registry: {
    command: "docker-registry",
    path: "usr/bin/docker-registry",
    install: fromDebian("docker-registry"),
    howToGet: "Install the `docker-registry` package.",
  },
  // A Python with pandas, and in `wheels` beside `bin`, Kestra's own package for scripts to install with no index.
  python: {
    path: "bin/python3",
    async install(folder) {
      // By its real path: containers are given the interpreter's folder, and not the links that lead to it.
      const { stdout: interpreter } = await run("python3", ["-c", "import sys; print(sys.executable, end='')"]);
      await run(await realpath(interpreter), ["-m", "venv", folder]);
      await run(join(folder, "bin/pip"), ["install", "-q", "pandas", "pyarrow"]);
      await run(join(folder, "bin/pip"), ["wheel", "-q", "--wheel-dir", join(folder, "wheels"), "kestra"]);
    },
    howToGet: "Install Python 3 with its venv module.",
  },
  buildah: systemPackage("buildah"),
  haproxy: systemPackage("haproxy"),
  // The root folder of a minimal Debian, to make a base image from where none can be pulled.
  debian: {
    path: ".",
    install: (folder) => run("debootstrap", ["--variant=minbase", "bookworm", folder]),
    howToGet: "Install the `debootstrap` package, and run as root.",
  },
  // In a folder of its own with its npm, to be copied into a base image.
  node: { path: "bin/node", install: fromConda("nodejs=26"), howToGet: "Install micromamba." },
  helm: condaTool("helm", "kubernetes-helm"),
  kubernetes: condaTool("kube-apiserver", "kubernetes-server"),
  etcd: condaTool("etcd", "etcd"),
  compose: condaTool("docker-compose", "docker-compose"),
  promtool: {
    command: "promtool",
    path: "usr/bin/promtool",
    install: fromDebian("prometheus"),
    howToGet: "Put Prometheus's `promtool` on PATH.",
  },
  // Preloaded into a program, it shifts the time of day that this program alone sees.
  libfaketime: {
    path: `usr/lib/${machine()}-linux-gnu/faketime/libfaketime.so.1`,
    install: fromDebian("libfaketime"),
    howToGet: "It is unpacked from Debian's package, with `apt-get download`.",
  },
  actionlint: condaTool("actionlint", "actionlint"),
  // With its providers beside it, so that it needs no registry.
  tofu: {
    path: "bin/tofu",
    install: fromConda("opentofu", "terraform-provider-aws", "terraform-provider-azurerm"),
    howToGet: "Install micromamba.",
  },
} satisfies Record<string, Program>;

export type ProgramName = keyof typeof programs;

/** The program's path. The first call on a machine may install it, which takes minutes. */
export async function locate(name: ProgramName): Promise<string> {
  const program: Program = programs[name];
  const found = program.command && findOnPath(program.command);
  if (found) return realpath(found);

  const home = join(cache, name);
  if (!existsSync(home)) {
    await install(program, home).catch((cause) => {
      throw new Error(`${name} is missing and could not be installed. ${program.howToGet}`, { cause });
    });
  }
  return join(home, program.path);
}

function findOnPath(command: string): string | undefined {
  const folders = [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"];
  return folders.map((folder) => join(folder, command)).find(existsSync);
}

/** Fills a folder of its own, then links it into place: of two runs that install at once, the first link wins. */
async function install(program: Program, home: string): Promise<void> {
  await mkdir(cache, { recursive: true });
  const attempt = await mkdtemp(`${home}-`);
  try {
    await chmod(attempt, 0o755);
    await program.install(join(attempt, "root"));
    await symlink(join(attempt, "root"), home);
  } catch (error) {
    await rm(attempt, { recursive: true, force: true });
    if (!existsSync(home)) throw error;
  }
}
