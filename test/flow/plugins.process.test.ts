import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { describe, expect, it, onTestFinished } from "vitest";
import { runCli, spawnServe } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";
import { writeFiles } from "./library-support.ts";

const EXAMPLE = readFileSync("docs/examples/tickets-plugin.mjs", "utf8");

const replyingFlow = (url) => `id: desk
namespace: test
pluginDefaults: [{ type: acme.tickets, values: { url: "${url}" } }]
triggers: [{ id: new, type: acme.tickets.Trigger, interval: PT0.1S }]
tasks: [{ id: reply, type: acme.tickets.Reply, ticket: "{{ trigger.id ?? 404 }}", text: "Re: {{ trigger.title ?? '' }}" }]
`;

async function startHelpDesk() {
  const tickets = [{ id: 1, title: "first" }];
  const replies = [];
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://localhost");
    if (pathname.includes("/404/")) response.statusCode = 404;
    else if (request.method === "POST") replies.push(`${pathname} ${await text(request)}`);
    response.end(JSON.stringify(tickets.filter(({ id }) => id > Number(searchParams.get("after")))));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${server.address().port}`, tickets, replies };
}

describe("the example plugin", () => {
  it("as a lone file replies once to each ticket, across a restart", async () => {
    const desk = await startHelpDesk();
    const cwd = writeFiles(scratchFolder(), { "my plugin.mjs": EXAMPLE, "flows/desk.yaml": replyingFlow(desk.url) });
    const first = await spawnServe(["--plugin", "my plugin.mjs"], { cwd });
    await expect.poll(() => desk.replies).toHaveLength(1);
    await first.stop();

    desk.tickets.push({ id: 2, title: "second" });
    await spawnServe([], { cwd, env: { TRIPLINE_PLUGIN: "./my plugin.mjs" } });
    await expect
      .poll(() => desk.replies)
      .toEqual(['/tickets/1/replies {"text":"Re: first"}', '/tickets/2/replies {"text":"Re: second"}']);
  });

  it("as an npm package is known to validate and run", async () => {
    const desk = await startHelpDesk();
    const cwd = writeFiles(scratchFolder(), {
      "node_modules/@acme/tickets/package.json": '{"name": "@acme/tickets", "exports": {"import": "./main.mjs"}}',
      "node_modules/@acme/tickets/main.mjs": EXAMPLE,
      "desk.yaml": replyingFlow(desk.url),
    });
    expect((await runCli(["validate", "desk.yaml"], { cwd })).stdout).toContain("--plugin");
    expect((await runCli(["validate", "desk.yaml", "--plugin", "@acme/tickets"], { cwd })).code).toBe(0);
    const run = await runCli(["run", "desk.yaml", "--plugin", "@acme/tickets", "--json"], { cwd });
    expect(run.json()).toMatchObject({ state: { current: "FAILED" }, taskRunList: [{ outputs: { status: 404 } }] });
  });

  it("loads with no warning from Node", async () => {
    const cwd = writeFiles(scratchFolder(), { "p.mjs": EXAMPLE, "desk.yaml": replyingFlow("http://127.0.0.1") });
    expect(await runCli(["validate", "desk.yaml", "--plugin", "p.mjs"], { cwd })).toMatchObject({
      code: 0,
      stderr: "",
    });
  });

  it("type-checks against the published types, which catch a wrong use", async () => {
    const project = writeFiles(scratchFolder(), {
      "example.mjs": EXAMPLE,
      "wrong.mjs": EXAMPLE.replace("config.ticket}/replies", "config.tikcet}/replies"),
      "node_modules/tripline/package.json": readFileSync("package.json", "utf8"),
    });
    for (const name of ["zod", "@types"])
      symlinkSync(resolve("node_modules", name), join(project, "node_modules", name));
    const tsc = (words, cwd = ".") =>
      promisify(execFile)(resolve("node_modules/.bin/tsc"), words, { cwd }).catch((failure) => failure);
    await tsc(["--project", "tsconfig.plugin.json", "--outDir", join(project, "node_modules/tripline/dist/types")]);

    const options = "--noEmit --strict --checkJs --skipLibCheck --module nodenext --types node".split(" ");
    const { stdout } = await tsc([...options, "example.mjs", "wrong.mjs"], project);
    expect(stdout.trim().split("\n")).toEqual([expect.stringMatching(/^wrong\.mjs.*tikcet/)]);
  });
});

describe("a plugin that cannot be used", () => {
  it.each([
    ["missing", undefined, /does not load/],
    ["p.mjs", "export const a = 1;", /exports no type/],
    ["p.mjs", EXAMPLE.replace("acme.tickets.Reply", "core.log.Log"), /"core.log.Log" is defined twice/],
    ["p.mjs", EXAMPLE.replace("async run(", "async go("), /nothing to do/],
  ])("is refused with the reason (%#)", async (name, source, why) => {
    const cwd = writeFiles(scratchFolder(), source ? { [name]: source } : {});
    expect(await runCli(["validate", ".", "--plugin", name], { cwd })).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(why),
    });
  });
});
