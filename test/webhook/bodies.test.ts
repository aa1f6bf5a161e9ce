import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { startService } from "../support/service.ts";

async function echoing(format: string, keys: object = {}) {
  const service = await startService();
  await service.deploy({
    triggers: [{ id: "hook", type: "core.trigger.Webhook", key: "key", ...keys }],
    tasks: [{ id: "echo", type: "core.debug.Return", format }],
  });
  const echo = async (body: string | Buffer, headers: object) => {
    const execution = await service.finished((await service.push(body, { headers })).json().id);
    return execution.task("echo")?.outputs?.value;
  };
  return Object.assign(service, { echo });
}

describe("a webhook's body", () => {
  it("gives a form's fields, and stays JSON when it is only labelled a form", async () => {
    await using service = await echoing("{{ (trigger.formFields ?? trigger.body) | toJson }}");
    const headers = { "Content-Type": "application/x-www-form-urlencoded; charset=UTF-8" };
    expect(await service.echo("name=Zo%C3%AB+B&tag=a&tag=b", headers)).toBe('{"name":["Zoë B"],"tag":["a","b"]}');
    expect(await service.echo('{"a":"b=c"}', headers)).toBe('{"a":"b=c"}');
  });

  it("gives the files of a multipart body, whatever they are called", async () => {
    await using service = await echoing(
      "{{ trigger.formFields.note[0] }} {{ trigger.parts[0].filename }} {{ read(trigger.parts[0].uri) }}",
    );
    const form = new FormData();
    form.set("note", "hello");
    form.set("upload", new Blob(["a,b\r\n"]), "../März 1.csv");
    const encoded = new Response(form);
    const headers = { "Content-Type": encoded.headers.get("content-type") };
    expect(await service.echo(Buffer.from(await encoded.arrayBuffer()), headers)).toBe("hello ../März 1.csv a,b\r\n");
    await expect(service.push("no parts", { headers })).rejects.toMatchObject({ code: "webhook.bad-multipart" });
  });

  it("is inflated up to its limit and no further", async () => {
    await using service = await echoing("{{ trigger.body.a }}", { maxBodySize: 10_000 });
    const headers = { "Content-Encoding": "GZIP" };
    expect(await service.echo(gzipSync('{"a":1}'), headers)).toBe("1");
    await expect(service.push(gzipSync(Buffer.alloc(10_001)), { headers })).rejects.toMatchObject({
      kind: "too-large",
    });
    await expect(service.push("plain", { headers })).rejects.toMatchObject({ code: "webhook.bad-gzip" });
    expect((await service.push("x", { headers: { "Content-Encoding": "br" } })).status).toBe(415);
    expect(await service.events()).toHaveLength(1);
  });
});
