import { randomBytes } from "node:crypto";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { startHttpServer } from "../support/http-server.ts";
import { runOnce, storedFile } from "../support/one-task.ts";

const download = (keys: object) => ({ type: "core.http.Download", ...keys });

describe("a download", () => {
  const bytes = randomBytes(3_000_000);

  it.each([
    ["plain", {}, bytes],
    ["compressed", { "content-encoding": "gzip" }, gzipSync(bytes)],
  ])("stores a %s reply far larger than a value may be", async (_, headers, sent) => {
    const { url } = await startHttpServer((response) => response.writeHead(200, headers).end(sent));
    const { out, service } = await runOnce(download({ uri: url }), {}, { settings: { maxValueSize: 10_000 } });
    expect(out).toMatchObject({ code: 200, length: bytes.length });
    expect((await storedFile(service, out.uri)).equals(bytes)).toBe(true);
  });

  it.each([
    ["/a/orders.csv?v=1", "", "orders.csv"],
    ["/", "", "download"],
    ["/x", 'attachment; filename="../../report.pdf"', "report.pdf"],
    ["/x", "attachment; filename=a; filename*=UTF-8''caf%C3%A9.txt", "caf%C3%A9.txt"],
  ])("of %s with the disposition '%s' is named %s", async (path, disposition, name) => {
    const { url } = await startHttpServer((response) =>
      response.setHeader("content-disposition", disposition).end("x"),
    );
    expect((await runOnce(download({ uri: url + path }))).out.uri).toMatch(new RegExp(`/task/${name}$`));
  });

  it("fails when the connection breaks part-way", async () => {
    const { url } = await startHttpServer((response) =>
      response.writeHead(200, { "content-length": 100 }).write("part", () => response.destroy()),
    );
    const { out, error } = await runOnce(download({ uri: url }));
    expect(error).toMatch(/^The request to 127\.0\.0\.1:\d+ failed/);
    expect(out).toBeUndefined();
  });

  it("fails when the compressed data is cut short", async () => {
    const cut = gzipSync(bytes).subarray(0, 1000);
    const { url } = await startHttpServer((response) => response.setHeader("content-encoding", "gzip").end(cut));
    expect((await runOnce(download({ uri: url }))).error).toMatch(/unexpected end/);
  });

  it("stops at the task's timeout", async () => {
    const { url } = await startHttpServer((response) => response.write("begun"));
    expect((await runOnce(download({ uri: url, timeout: "PT0.3S" }))).error).toMatch(/timeout/);
  });

  it("fails on an error status without reading an endless body", async () => {
    const { url } = await startHttpServer((response) => response.writeHead(500).write(bytes));
    expect((await runOnce(download({ uri: url }))).error).toMatch(/answered 500 Internal Server Error\.$/);
  });

  it("fails on an empty reply unless told not to", async () => {
    const { url } = await startHttpServer((response) => response.end());
    expect((await runOnce(download({ uri: url }))).error).toMatch(/empty body.*failOnEmptyResponse/);
    expect((await runOnce(download({ uri: url, failOnEmptyResponse: false }))).out.length).toBe(0);
  });
});
