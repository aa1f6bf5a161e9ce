import { z } from "zod";

const processRunner = z.strictObject({
  type: z.literal("core.runner.Process").describe("Runs the script on the service's machine."),
});

const credentials = z.strictObject({
  registry: z.string().optional().describe("The image's own registry by default."),
  username: z.string().describe("For pulling the image."),
  password: z.string().describe("For pulling the image."),
});

const memory = z.strictObject({
  memory: z.string().optional().describe("The most memory, such as `512MB`."),
  memorySwap: z.string().optional().describe("The most memory and swap together."),
  memoryReservation: z.string().optional().describe("A lower limit, for when the machine is short of memory."),
});

const dockerRunner = z.strictObject({
  type: z.literal("scripts.runner.docker.Docker").describe("Runs the script in a container, on Docker or Podman."),
  image: z.string().optional().describe("Wins over the task's `containerImage`."),
  pullPolicy: z.enum(["IF_NOT_PRESENT", "ALWAYS", "NEVER"]).optional().describe("IF_NOT_PRESENT by default."),
  credentials: credentials.optional().describe("For a private registry. The engine's own login is used otherwise."),
  user: z.string().optional().describe("Who the script runs as. The image's user by default."),
  entryPoint: z.array(z.string()).optional().describe("Runs the script's shell. The image's own is not used."),
  volumes: z.array(z.string()).optional().describe("Further mounts, each as `source:target[:ro]`."),
  networkMode: z.string().optional().describe("Such as `host` or `none`."),
  extraHosts: z.array(z.string()).optional().describe("Added to /etc/hosts, each as `name:address`."),
  cpu: z
    .strictObject({ cpus: z.number().positive().describe("How many cores, such as 1.5.") })
    .optional()
    .describe("Limits processor time."),
  memory: memory.optional().describe("Limits memory."),
  shmSize: z.string().optional().describe("The size of /dev/shm."),
});

export const taskRunner = z.discriminatedUnion("type", [processRunner, dockerRunner]);

export type ContainerOptions = Omit<z.output<typeof dockerRunner>, "type" | "image"> & { image: string };
