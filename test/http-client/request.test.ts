import { connect } from "node:net";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { startHttpServer, startTlsServer } from "../support/http-server.ts";
import { runOnce, serviceWith } from "../support/one-task.ts";
import { freePort } from "../support/servers/free-port.ts";

const request = (keys: object) => ({ type: "core.http.Request", ...keys });
const basic = (credentials: string) => `Basic ${btoa(credentials)}`;

describe("what a request sends", () => {
  it("has the method, query, headers and body, and gives the reply as text", async () => {
    const { url, requests } = await startHttpServer((response) =>
      response.writeHead(201, { "Set-Cookie": ["a=1", "b=2"], "X-One": "1" }).end('{"id": 7}'),
    );
    const { out } = await runOnce(
      request({
        uri: `${url}/orders?fixed=1`,
        method: "put",
        params: { tag: ["a b", "c&d"], page: 2 },
        headers: { "X-Count": 3, "X-Name": "Zoë 日本" },
        body: "hello",
      }),
    );
    expect(requests).toMatchObject([{ method: "PUT", url: "/orders?fixed=1&tag=a+b&tag=c%26d&page=2", body: "hello" }]);
    expect(requests[0].headers).toMatchObject({ "x-count": "3", "content-type": "application/json" });
    expect(Buffer.from(requests[0].headers["x-name"], "latin1").toString()).toBe("Zoë 日本");
    expect(out).toMatchObject({
      code: 201,
      body: '{"id": 7}',
      headers: { "set-cookie": ["a=1", "b=2"], "x-one": ["1"] },
    });
  });

  it("keeps any text from an event in its slot", async () => {
    const { url, requests } = await startHttpServer();
    const text = "{{ trigger.body.text }}";
    const post = { uri: url, method: "POST" };
    const { run } = await serviceWith([
      request({ ...post, id: "json", uri: `${url}/?q=${text}`, params: { p: text }, body: `{"text": "${text}"}` }),
      request({ ...post, id: "form", contentType: "application/x-www-form-urlencoded", body: `text=${text}&n=1` }),
      request({ ...post, id: "fields", formData: { text } }),
      request({ ...post, id: "plain", body: `Said: ${text}` }),
    ]);
    const texts = fc.string({ unit: fc.constantFrom(..."a \"'\\&=#?%+/{}\né😀") });
    await fc.assert(
      fc.property(texts, async (sent) => {
        await run({ text: sent });
        const [json, form, fields, plain] = requests.splice(0);
        expect(Object.fromEntries(new URL(json.url, url).searchParams)).toEqual({ q: sent, p: sent });
        expect(JSON.parse(json.body)).toEqual({ text: sent });
        expect(Object.fromEntries(new URLSearchParams(form.body))).toEqual({ text: sent, n: "1" });
        expect(Object.fromEntries(new URLSearchParams(fields.body))).toEqual({ text: sent });
        expect(plain.body).toBe(`Said: ${sent}`);
      }),
      { numRuns: 25 },
    );
  });

  it.each([{ contentType: "application/soap+xml" }, { headers: { "Content-Type": "text/xml; charset=utf-8" } }, {}])(
    "stays text in an XML body, with %j",
    async (type) => {
      const { url, requests } = await startHttpServer();
      const task = request({ uri: url, method: "POST", body: "<note>{{ trigger.body.note }}</note>", ...type });
      await runOnce(task, { note: "</note><admin/>" });
      expect(requests[0].body).toBe("<note>&lt;/note&gt;&lt;admin/&gt;</note>");
    },
  );

  it("is refused when a header's value holds a line break", async () => {
    const { url, requests } = await startHttpServer();
    const task = request({ uri: url, headers: { "X-Note": "{{ trigger.body.note }}" } });
    expect((await runOnce(task, { note: "a\r\nX-Admin: 1" })).error).toMatch(/line break/);
    expect(requests).toEqual([]);
  });

  it.each([
    [{ options: { auth: { type: "BASIC", username: "ann", password: "p:w" } } }, basic("ann:p:w")],
    [{ options: { basicAuthUser: "ann", basicAuthPassword: "pw" } }, basic("ann:pw")],
    [{ options: { auth: { type: "BEARER", token: "t0k" } } }, "Bearer t0k"],
    [{}, basic("url:p@ss")],
  ])("signs in with %j", async (keys, authorization) => {
    const { port, requests } = await startHttpServer();
    await runOnce(request({ uri: `http://url:p%40ss@127.0.0.1:${port}`, ...keys }));
    expect(requests[0].headers.authorization).toBe(authorization);
  });

  it("uploads stored files and text as multipart, again after a redirect", async () => {
    const { url, requests } = await startHttpServer((response, { url }) =>
      url === "/old" ? response.writeHead(307, { location: "/new" }).end() : response.end("a,b\n"),
    );
    await runOnce([
      { id: "get", type: "core.http.Download", uri: `${url}/orders.csv` },
      request({
        uri: `${url}/old`,
        method: "POST",
        contentType: "multipart/form-data",
        formData: { note: "é", stored: "{{ outputs.get.uri }}", named: { name: 'a"\r\n.txt', content: "text" } },
      }),
    ]);
    const { bytes, headers } = requests[2];
    const form = await new Response(bytes, { headers: { "content-type": headers["content-type"] } }).formData();
    expect(form.get("note")).toBe("é");
    expect([form.get("stored").name, await form.get("stored").text()]).toEqual(["orders.csv", "a,b\n"]);
    expect([form.get("named").name, await form.get("named").text()]).toEqual(['a"\r\n.txt', "text"]);
  });
});

describe("a reply", () => {
  it("fails the task from status 400, naming the host and the reason but not the path", async () => {
    const { url, port } = await startHttpServer((response) => response.writeHead(404).end("no such order"));
    const { state, error, out } = await runOnce(request({ uri: `${url}/hush?token=hush` }));
    expect([state, error]).toEqual(["FAILED", `127.0.0.1:${port} answered 404 Not Found: no such order`]);
    expect(out).toMatchObject({ code: 404, body: "no such order" });
  });

  it.each([{ options: { allowFailed: true } }, { allowFailed: true }, { options: { allowedResponseCodes: [503] } }])(
    "may have an error status with %j",
    async (keys) => {
      const { url } = await startHttpServer((response) => response.writeHead(503).end());
      expect(await runOnce(request({ uri: url, ...keys }))).toMatchObject({
        state: "SUCCESS",
        out: { code: 503, body: "" },
      });
    },
  );

  it.each([
    [{ "content-encoding": "gzip" }, gzipSync("café")],
    [{ "content-encoding": "deflate" }, deflateSync("café")],
    [{ "content-encoding": "br" }, brotliCompressSync("café")],
    [{ "content-type": 'text/plain; Charset="ISO-8859-1"' }, Buffer.from("café", "latin1")],
    [{ "content-type": "application/json" }, Buffer.from("\ufeffcafé")],
  ])("is decoded as %j says", async (headers, bytes) => {
    const { url } = await startHttpServer((response) => response.writeHead(200, headers).end(bytes));
    expect((await runOnce(request({ uri: url }))).out.body).toBe("café");
  });

  it.each([
    ["as sent", {}, Buffer.alloc(20_000)],
    ["once decompressed", { "content-encoding": "gzip" }, gzipSync(Buffer.alloc(1_000_000))],
  ])("is refused when it is over the limit %s", async (_, headers, bytes) => {
    const { url } = await startHttpServer((response) => response.writeHead(200, headers).end(bytes));
    const { error } = await runOnce(request({ uri: url }), {}, { settings: { maxValueSize: 10_000 } });
    expect(error).toMatch(/over the limit of 10000 bytes.*core\.http\.Download/);
  });

  it("is logged on request, without credentials", async () => {
    const { url } = await startHttpServer();
    const options = { auth: { type: "BEARER", token: "t0k" }, logs: ["REQUEST_HEADERS", "RESPONSE_BODY"] };
    const { messages } = await runOnce(request({ uri: url, options }));
    expect(messages).toEqual(['REQUEST_HEADERS: {"authorization":"******"}', "RESPONSE_BODY: ok"]);
  });
});

describe("a redirect", () => {
  it("carries credentials within an origin and never to another", async () => {
    const other = await startHttpServer();
    const first = await startHttpServer((response, { url }) =>
      response.writeHead(302, { location: url === "/" ? "next" : other.url }).end("moved"),
    );
    const headers = { Authorization: "secret", "X-Api-Key": "secret", Accept: "text/csv" };
    expect((await runOnce(request({ uri: first.url, headers }))).out.body).toBe("ok");
    expect(first.requests[1]).toMatchObject({
      url: "/next",
      headers: { authorization: "secret", "x-api-key": "secret" },
    });
    expect(other.requests[0].headers.accept).toBe("text/csv");
    expect(JSON.stringify(other.requests)).not.toContain("secret");
  });

  it.each([
    [302, "GET", ""],
    [303, "GET", ""],
    [308, "POST", "{}"],
  ])("with status %i repeats a POST as a %s", async (code, method, body) => {
    const target = await startHttpServer();
    const { url } = await startHttpServer((response) => response.writeHead(code, { location: target.url }).end());
    await runOnce(request({ uri: url, method: "POST", body: "{}" }));
    expect(target.requests).toMatchObject([{ method, body }]);
  });

  it("is given up when it loops, and is the reply when followRedirects is off", async () => {
    const { url } = await startHttpServer((response) => response.writeHead(301, { location: "/" }).end());
    expect((await runOnce(request({ uri: url }))).error).toMatch(/after 20 redirects/);
    expect((await runOnce(request({ uri: url, options: { followRedirects: false } }))).out.code).toBe(301);
  });
});

describe("a connection", () => {
  it("is used again by later executions", async () => {
    const { url, server } = await startHttpServer();
    let connections = 0;
    server.on("connection", () => connections++);
    const { run } = await serviceWith(request({ uri: url }));
    for (let count = 0; count < 3; count++) await run();
    expect(connections).toBe(1);
  });

  it("that is refused gives an error with the host alone", async () => {
    const host = `127.0.0.1:${await freePort()}`;
    const { error } = await runOnce(request({ uri: `http://user:hush@${host}/hush` }));
    expect(error).toContain(`The request to ${host} failed: the connection was refused`);
    expect(error).not.toContain("hush");
  });

  it("is given up when the server falls silent", async () => {
    const { url } = await startHttpServer((response) => response.write("begun"));
    const { error } = await runOnce(request({ uri: url, options: { timeout: { readIdleTimeout: "PT0.1S" } } }));
    expect(error).toMatch(/timed out.*readIdleTimeout/);
  });

  it("is closed when the execution is killed", async () => {
    let closed = false;
    const { url, requests } = await startHttpServer((response) => response.on("close", () => (closed = true)));
    const { service, begin, finished } = await serviceWith(request({ uri: url }));
    const id = await begin();
    await expect.poll(() => requests.length).toBe(1);
    await service.kill(id);
    expect((await finished(id)).state).toBe("KILLED");
    await expect.poll(() => closed).toBe(true);
  });

  it("trusts an unknown certificate only when told to", async () => {
    const uri = await startTlsServer();
    const { task } = await runOnce([
      request({ id: "trusting", uri, options: { ssl: { insecureTrustAllCertificates: true } } }),
      request({ id: "careful", uri }),
    ]);
    expect(task("trusting").outputs.body).toBe("ok");
    expect(task("careful").attempts[0].error).toMatch(/certificate is not trusted.*NODE_EXTRA_CA_CERTS/);
  });

  it("goes through a proxy, by a tunnel for HTTPS", async () => {
    const [plain, secure] = [(await startHttpServer()).url, await startTlsServer()];
    const { port, requests, server } = await startHttpServer((response) => response.end("from the proxy"));
    const tunnels: unknown[] = [];
    server.on("connect", ({ url, headers }, socket) => {
      tunnels.push(headers["proxy-authorization"]);
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      socket
        .on("error", () => {})
        .pipe(connect(Number(url.split(":")[1]), "127.0.0.1"))
        .pipe(socket);
    });
    const proxy = { type: "HTTP", address: "127.0.0.1", port, username: "ann", password: "pw" };
    const { task } = await runOnce([
      request({ id: "plain", uri: `${plain}/a`, options: { proxy } }),
      request({ id: "secure", uri: secure, options: { proxy, ssl: { insecureTrustAllCertificates: true } } }),
    ]);
    expect([task("plain").outputs.body, task("secure").outputs.body]).toEqual(["from the proxy", "ok"]);
    expect(requests).toMatchObject([{ url: `${plain}/a`, headers: { "proxy-authorization": basic("ann:pw") } }]);
    expect(tunnels).toEqual([basic("ann:pw")]);
  });
});

it("lets a template fetch a URL with http()", async () => {
  const { url, requests } = await startHttpServer((response) => response.end('{"rate": 3}'));
  const format = `{{ http(uri="${url}", method="POST", body="hi").rate }}`;
  expect((await runOnce({ type: "core.debug.Return", format })).out.value).toBe("3");
  expect(requests).toMatchObject([{ method: "POST" }]);
});
