import { createHash, randomBytes } from "node:crypto";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { defineTask } from "../../src/plugin/task.ts";
import { startService } from "../support/service.ts";
import { azureBucket, type CloudBucket, lacksMinio, s3Bucket, uniqueName } from "./support/buckets.ts";

const large = randomBytes(17 * 1024 * 1024);
const sha = (bytes: Buffer) => createHash("sha256").update(bytes).digest("hex");

const makeFiles = defineTask({
  type: "test.Files",
  summary: "Makes files to upload.",
  config: z.strictObject({ large: z.boolean().default(false) }),
  examples: [],
  async run({ config, files }) {
    const uriOf = async (name: string, content: string | Buffer) => (await files.write(name, content)).uri;
    if (config.large) return { large: await uriOf("large.bin", large) };
    return { a: await uriOf("a.txt", "first"), empty: await uriOf("empty.txt", "") };
  },
});

const digest = defineTask({
  type: "test.Digest",
  summary: "Hashes a file.",
  config: z.strictObject({ uri: z.string() }),
  examples: [],
  run: async ({ config, files }) => ({ sha: sha(Buffer.concat(await (await files.read(config.uri)).toArray())) }),
});

async function runTasks(...tasks: object[]) {
  await using service = await startService({ plugins: [makeFiles, digest] });
  await service.deploy({ tasks });
  const execution = await service.run();
  const outputs = Object.fromEntries(execution.taskRuns.map(({ taskId, outputs }) => [taskId, outputs]));
  return { outputs, state: execution.state, log: execution.messages.join("\n") };
}

const s3Words = { bucket: "bucket", key: "key", list: "objects", file: "uri" };
const services = [
  {
    family: "aws.s3",
    skip: lacksMinio,
    create: () => s3Bucket(),
    words: s3Words,
    connect: (bucket: CloudBucket) => bucket.connection(),
  },
  {
    family: "minio",
    skip: lacksMinio,
    create: () => s3Bucket(),
    words: s3Words,
    connect(bucket: CloudBucket) {
      const { endpointOverride: endpoint, accessKeyId, secretKeyId } = bucket.connection();
      return { endpoint, accessKeyId, secretKeyId };
    },
  },
  {
    family: "azure.storage.blob",
    skip: false,
    create: () => azureBucket(),
    words: { bucket: "container", key: "name", list: "blobs", file: "blob.uri" },
    connect: (bucket: CloudBucket) => bucket.connection(),
  },
];

for (const { family, skip, create, words, connect } of services) {
  async function filled(contents: Record<string, string> = {}) {
    const bucket = await create();
    for (const [key, content] of Object.entries(contents)) await bucket.put(key, content);
    const at = (key?: string) => ({ [words.bucket]: bucket.name, [words.key]: key });
    const task = (type: string, keys: object, id = type) => ({
      id,
      type: `${family}.${type}`,
      ...connect(bucket),
      ...keys,
    });
    return { bucket, at, task };
  }

  describe.skipIf(skip)(`the ${family} tasks`, () => {
    it("upload one file, a list and a map", async () => {
      const { bucket, at, task } = await filled();
      const { state } = await runTasks(
        { id: "files", type: "test.Files" },
        task(
          "Upload",
          { ...at("one é.txt"), from: "{{ outputs.files.a }}", contentType: "text/plain", metadata: { by: "me" } },
          "one",
        ),
        task("Upload", { ...at("list"), from: ["{{ outputs.files.a }}", "{{ outputs.files.empty }}"] }, "list"),
        task("Upload", { ...at("map/"), from: "{{ outputs.files }}" }, "map"),
      );

      expect(state).toBe("SUCCESS");
      expect(await bucket.contents()).toEqual({
        "one é.txt": "first",
        "list/a.txt": "first",
        "list/empty.txt": "",
        "map/a": "first",
        "map/empty": "",
      });
    });

    it("carry a file of several parts up and down unchanged", async () => {
      const { at, task } = await filled();
      const { outputs } = await runTasks(
        { id: "files", type: "test.Files", large: true },
        task("Upload", { ...at("large"), from: "{{ outputs.files.large }}" }),
        task("Download", at("large")),
        { id: "digest", type: "test.Digest", uri: `{{ outputs.Download.${words.file} }}` },
      );

      expect(outputs.digest).toEqual({ sha: sha(large) });
    });

    it("list everything that matches, unless a cap is set", async () => {
      const keys = Array.from({ length: 30 }, (_, index) => `in/${10 + index}.csv`);
      const { at, task } = await filled(
        Object.fromEntries([...keys, "in/notes", "out/1.csv"].map((key) => [key, "x"])),
      );
      const filters = { ...at(), prefix: "in/", regexp: ".*\\.csv" };
      const { outputs } = await runTasks(task("List", filters), task("List", { ...filters, maxFiles: 2 }, "capped"));

      expect(outputs.List[words.list]).toMatchObject(keys.map((key) => ({ [words.key]: key, size: 1 })));
      expect(outputs.capped[words.list]).toHaveLength(2);
    });

    it("download what matches and then move it, keeping files of one name apart", async () => {
      const { bucket, at, task } = await filled({ "in/eu/a": "eu", "in/us/a": "us", other: "x" });
      const { outputs } = await runTasks(
        task("Downloads", { ...at(), prefix: "in/", action: "MOVE", moveTo: { [words.key]: "done" } }),
        { id: "read", type: "core.debug.Return", format: "{{ read(outputs.Downloads.outputFiles['in/eu/a']) }}" },
      );

      expect(outputs.read.value).toBe("eu");
      expect(await bucket.contents()).toEqual({ "done/eu/a": "eu", "done/us/a": "us", other: "x" });
    });

    it("copy, move and delete", async () => {
      const { bucket, at, task } = await filled({ a: "a", "b +%": "b", c: "c", "tmp/1": "one", "tmp/2": "two" });
      const { outputs } = await runTasks(
        task("Copy", { from: at("a"), to: at("a2") }),
        task("Copy", { from: at("b +%"), to: at("b2"), delete: true }, "move"),
        task("Delete", at("c")),
        task("DeleteList", { ...at(), prefix: "tmp/" }),
      );

      expect(outputs.DeleteList).toEqual({ count: 2, size: 6 });
      expect(await bucket.contents()).toEqual({ a: "a", a2: "a", b2: "b" });
    });

    it("say which object is missing, and can fail when nothing is there to delete", async () => {
      const { bucket, at, task } = await filled();
      const { state, log } = await runTasks(
        task("Download", { ...at("absent"), allowFailure: true }),
        task("DeleteList", { ...at(), errorOnEmpty: true }),
      );

      expect(state).toBe("FAILED");
      expect(log).toContain(`${bucket.address("absent")} does not exist`);
      expect(log).toContain("errorOnEmpty");
    });

    if (words === s3Words) {
      it("download all that match when no key is given", async () => {
        const { at, task } = await filled({ "in/a": "one", other: "x" });
        const { outputs } = await runTasks(task("Download", { ...at(), prefix: "in/" }));

        expect(outputs.Download.files).toEqual({
          "in/a": { uri: expect.stringMatching(/\/a$/), eTag: expect.any(String), contentLength: 3 },
        });
      });

      it("make a bucket, and do not mind if it is there", async () => {
        const { task } = await filled();
        const bucket = uniqueName();
        const { outputs } = await runTasks(
          task("CreateBucket", { bucket }),
          task("CreateBucket", { bucket }, "again"),
          task("List", { bucket }),
        );

        expect(outputs.List).toEqual({ objects: [] });
      });
    }
  });
}
