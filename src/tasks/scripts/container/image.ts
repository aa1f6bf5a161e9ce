import { mkdtemp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { TaskContext } from "../../../plugin/task.ts";
import { TaskError } from "../../../plugin/task-error.ts";
import { createLayout, discard } from "../folder/layout.ts";
import { runQuietly } from "../process/run-quietly.ts";
import { type Engine, succeeds } from "./engine.ts";
import type { ContainerOptions } from "./runner-fields.ts";

const DOCKER_HUB = "docker.io";
/** The name under which Docker looks for its hub's credentials. */
const DOCKER_HUB_LOGIN = "https://index.docker.io/v1/";
const REGISTRY = /^([^/]*[.:][^/]*|localhost)\//;

/** Pulls the image if its policy says so, and gives the name to run it by. */
export async function ensureImage(
  context: TaskContext<unknown>,
  engine: Engine,
  options: ContainerOptions,
): Promise<string> {
  const { image, pullPolicy, credentials } = options;
  if (pullPolicy === "NEVER") return image;
  if (pullPolicy !== "ALWAYS" && (await succeeds(engine, ["image", "inspect", "--", image]))) return image;

  // Docker takes a bare name to be on its hub, as flows expect. Podman would refuse to guess.
  const [, registry] = REGISTRY.exec(image) ?? [];
  const fullName = registry ? image : `${DOCKER_HUB}/${image}`;
  context.log("INFO", `Pulling ${fullName}.`);

  const loginFolder = await mkdtemp(join(context.host.shared(createLayout).work, "login-"));
  try {
    const login = credentials && (await writeLogin(loginFolder, registry ?? DOCKER_HUB_LOGIN, credentials));
    const command = [engine, "pull", "--quiet", "--", fullName];
    const { exitCode, lastError } = await runQuietly(context, command, { ...process.env, ...login });
    if (exitCode === 0) return fullName;
    throw new TaskError("script.image-not-pulled", {
      problem: `The image ${fullName} could not be pulled: ${lastError}`,
      fix: "Check its name, and for a private registry set taskRunner.credentials.",
    });
  } finally {
    await discard(context.host, loginFolder);
  }
}

/** Gives the variables that point Docker and Podman at the file. */
async function writeLogin(
  folder: string,
  imageRegistry: string,
  { registry = imageRegistry, username, password }: NonNullable<ContainerOptions["credentials"]>,
): Promise<NodeJS.ProcessEnv> {
  const file = join(folder, "config.json");
  const auth = Buffer.from(`${username}:${password}`).toString("base64");
  await writeFile(file, JSON.stringify({ auths: { [registry]: { auth } } }));
  return { DOCKER_CONFIG: folder, REGISTRY_AUTH_FILE: file };
}
