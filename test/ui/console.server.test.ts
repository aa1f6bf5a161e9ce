import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Browser } from "playwright-core";
import { beforeAll, describe, expect, it } from "vitest";
import { launchChromium } from "../support/chromium.ts";
import { spawnServe } from "../support/cli.ts";
import { builtCli } from "../support/run/shared.ts";
import { scratchFolder } from "../support/scratch.ts";
import { lacks } from "../support/servers/lacks.ts";
import { run } from "../support/servers/programs.ts";
import {
  accessibilityFaults,
  fill,
  follow,
  openAs,
  openPage,
  PASSWORD,
  press,
  see,
  seeState,
  writeSource,
} from "./console.ts";

const HTML = `<img src=x onerror=alert(1)>`;

const greeter = (task: string) => `id: my_first_flow
namespace: demo
triggers:
  - { id: nightly, type: core.trigger.Schedule, cron: "0 3 * * *" }
tasks:
  - id: greet
    retry: { type: constant, interval: PT1S, maxAttempts: 3 }
    ${task}
`;

const uploads = `id: uploads
namespace: demo
inputs:
  - { id: note, type: STRING }
  - { id: report, type: FILE, required: false }
triggers:
  - id: hook
    type: core.trigger.Webhook
    key: the-webhook-key
    inputs: { note: "{{ trigger.body.note }}" }
    labels: { note: "{{ trigger.body.note }}" }
tasks:
  - { id: say, type: core.log.Log, message: "{{ inputs.note }}" }
  - { id: ask, type: core.flow.Pause, onResume: [{ id: verdict, type: STRING }] }
  - { id: answer, type: core.log.Log, level: WARN, message: "Verdict: {{ outputs.ask.onResume.verdict }}" }
`;

const hourly = `id: hourly
namespace: demo
triggers:
  - id: hour
    type: core.trigger.TumblingWindow
    size: PT1H
    startTime: 2024-01-01
    endTime: 2024-01-03
    doneUntil: 2024-01-02T22:00:00Z
    dependsOn: [{ self: true, offset: -PT1H }]
tasks:
  - { id: load, type: core.execution.Fail, runIf: "{{ kv('mended', errorOnMissing=false) is null }}" }
`;

const parcels = `id: parcels
namespace: demo
inputs:
  - { id: how, type: SELECT, values: [post, pickup] }
  - id: depot
    type: SELECT
    expression: "{{ kv('depots') }}"
    dependsOn: { inputs: [how], condition: "{{ inputs.how == 'pickup' }}" }
triggers:
  - { id: daily, type: core.trigger.Schedule, cron: "0 3 * * *", inputs: { how: post } }
tasks:
  - { id: say, type: core.log.Log, message: ["Packed.", "Collect it in {{ inputs.depot ?? 'no place' }}."] }
  - { id: wait, type: core.flow.Sleep, duration: PT1H }
`;

const refund = `id: refund
namespace: demo
tasks:
  - id: ask
    type: core.flow.Pause
    onResume:
      - { id: approved, type: BOOL }
      - id: reason
        type: SELECT
        expression: "{{ ['worn', 'late'] }}"
        dependsOn: { inputs: [approved], condition: "{{ not inputs.approved }}" }
  - { id: say, type: core.log.Log, message: "Refused as {{ outputs.ask.onResume.reason }}." }
`;

describe.skipIf(await lacks("chromium"))("the console", { timeout: 240_000 }, () => {
  let browser: Browser;

  beforeAll(async () => {
    await run(process.execPath, ["scripts/build-ui.mjs", dirname(await builtCli())]);
    browser = await launchChromium();
    return () => browser.close();
  });

  it("takes a newcomer from the setup link to a flow that is written, run, broken, mended and backfilled", async () => {
    const { api, output } = await spawnServe();
    const setupLink = () => /http:[^"\s]+\/setup#[\w-]+/.exec(output.stdout)?.[0];
    await expect.poll(setupLink).toBeDefined();
    const page = await openPage(browser, api);
    await page.goto(setupLink() as string);
    await fill(page, { Name: "admin", Password: PASSWORD });
    expect(await accessibilityFaults(page)).toEqual([]);
    await press(page, "Create the account");

    await follow(page, "Create your first flow");
    await page.getByRole("link", { name: "my_first_flow" }).click();
    await press(page, "Save");
    await follow(page, "Run");
    await fill(page, { name: "Ada" });
    await press(page, "Start the run");
    await see(page.getByRole("region", { name: "Log" }), "Hello, Ada!");
    await seeState(page, "Success");

    await follow(page, "demo / my_first_flow");
    await follow(page, "Source");
    await writeSource(page, greeter("type: core.execution.Fai").trimEnd());
    await page.locator(".cm-lintRange-error").waitFor();
    await see(page.getByRole("alert"), "Line 8");
    await page.getByRole("option", { name: "core.execution.Fail" }).click();
    await see(page.getByLabel("Flow source"), "core.execution.Fail");
    await page.keyboard.insertText("\n    errorMessage: The printer is on fire.");
    await page.keyboard.press("ControlOrMeta+s");
    await see(page, "Saved revision 2.");

    await follow(page, "Run");
    await press(page, "Start the run");
    await see(page.locator(".gantt"), "3 attempts");
    await seeState(page, "Failed");
    await see(page.getByRole("alert"), "The printer is on fire.");
    expect(await page.locator(".gantt-track [data-fill=bad]").count()).toBe(3);
    const failed = page.url();

    await page.goto("/flows/demo/my_first_flow/source");
    await writeSource(page, greeter("type: core.log.Log\n    message: Mended."));
    await press(page, "Save");
    await see(page, "Saved revision 3.");
    await follow(page, "Revisions");
    await see(page.locator(".cm-deletedChunk"), "The printer is on fire.");
    await page.goto(failed);
    await press(page, "Restart");
    await page.getByLabel("Use the latest revision").check();
    await press(page.getByRole("dialog"), "Restart");
    await see(page.getByRole("region", { name: "Log" }), "Mended.");
    await seeState(page, "Success");

    await page.keyboard.press("Control+k");
    await page.getByRole("dialog").getByRole("textbox").waitFor();
    await page.keyboard.type("trig");
    await page.keyboard.press("Enter");
    await follow(page, "my_first_flow / nightly");
    await press(page, "Backfill");
    await fill(page, { From: "2024-01-01", To: "2024-01-03" });
    await press(page, "Preview");
    await see(page, "3 times would run");
    expect(await accessibilityFaults(page)).toEqual([]);
    await press(page, "Start the backfill");
    await see(page, "3 of 3 done");
    expect((await api.ok("GET /executions/search?triggerId=nightly&state=SUCCESS")).total).toBe(3);
  });

  it("keeps both texts when two people edit one flow, until one of them chooses", async () => {
    const { api } = await spawnServe();
    const saying = (message: string) => greeter(`type: core.log.Log\n    message: ${message}`);
    const stored = async () => (await api.ok("GET /flows/demo/my_first_flow")).source;
    await api.ok("POST /flows", { body: saying("First") });
    const page = await openAs(browser, api, "admin", "/flows/demo/my_first_flow/source");
    await writeSource(page, saying("Mine"));
    await follow(page, "Graph");
    await follow(page, "Source");
    await see(page, "Unsaved changes");

    // The other person saves between the press and the request.
    await page.route("**/flows/demo/my_first_flow?expectedRevision=1", async (route) => {
      await api.ok("PUT /flows/demo/my_first_flow", { body: saying("Theirs") });
      await route.continue();
    });
    await press(page, "Save");
    await see(page, "Someone saved revision 2");
    expect(await stored()).toBe(saying("Theirs"));

    await press(page, "Compare");
    await see(page.locator(".cm-deletedChunk"), "Theirs");
    await press(page, "Save mine over it");
    await expect.poll(stored).toBe(saying("Mine"));

    await see(page, "Saved revision 3.");
    await page.goto("/flows/demo/my_first_flow/revisions?to=2");
    await press(page, "Restore");
    await press(page.getByRole("dialog"), "Restore");
    await expect.poll(stored).toBe(saying("Theirs"));
  });

  it("shows HTML in a file name, payload, label or log line as text, and acts on executions", async () => {
    const { api } = await spawnServe();
    await api.ok("POST /flows", { body: uploads });
    const payload = `{"note": "${HTML}", "id": 1234567890123456789}`;
    await api.ok("POST /executions/webhook/demo/uploads/the-webhook-key", { body: payload });
    const page = await openAs(browser, api, "operator", "/executions");
    const seeAsText = async (selector: string) => {
      await see(page.locator(selector), HTML);
      expect(await page.locator("main img").count()).toBe(0);
    };

    await seeAsText("td .tag");
    await page.locator("td .id").click();
    await seeAsText(".log");
    await page.locator(".facts .id").click();
    await seeAsText("pre");
    await see(page, '"id": 1234567890123456789');

    await page.goto("/flows/demo/uploads/run");
    const note = `@it's $(echo "not run")`;
    await fill(page, { note });
    const curl = await page.locator("pre").innerText();
    const { stdout } = await run("sh", ["-c", curl], {
      env: { ...process.env, TRIPLINE_TOKEN: api.token, no_proxy: "*" },
    });
    expect(JSON.parse(stdout).inputs.note).toBe(note);

    await page
      .getByLabel("report")
      .setInputFiles({ name: `${HTML}.html`, mimeType: "text/html", buffer: Buffer.from(HTML) });
    await press(page, "Start the run");
    await press(page, "Resume");
    await fill(page, { verdict: "fine" });
    await press(page.getByRole("dialog"), "Resume");
    await see(page.locator(".log"), "Verdict: fine");
    await page.getByLabel("Level").selectOption("WARN");
    await expect.poll(() => page.locator(".log-row").allInnerTexts()).toEqual([expect.stringContaining("Verdict")]);
    await follow(page, "Inputs");
    await seeAsText("a[download]");
    const [download] = await Promise.all([page.waitForEvent("download"), follow(page, `${HTML}.html`)]);
    expect(await readFile(await download.path(), "utf8")).toBe(HTML);

    await page.goto("/executions?state=PAUSED");
    await page.getByRole("checkbox").last().check();
    await press(page, "Replay");
    await press(page, "Replay 1 execution");
    await see(page, "All that match");
    await expect.poll(async () => (await api.ok("GET /executions/search?state=PAUSED")).total).toBe(3);
    await press(page, "Kill");
    await press(page, "Kill 3 executions");
    await expect.poll(async () => (await api.ok("GET /executions/search?state=KILLED")).total).toBe(3);
  });

  it("asks for the inputs that apply, then searches, kills and replays the run, and deletes its flow", async () => {
    const { api } = await spawnServe();
    await api.ok("PUT /namespaces/demo/kv/depots", { json: { value: ["Porto", "Quito"] } });
    await api.ok("POST /flows", { body: parcels });
    const page = await openAs(browser, api, "admin", "/flows/demo/parcels/run");
    const dialog = page.getByRole("dialog");
    await page.getByLabel("how", { exact: true }).selectOption("pickup");
    await page.getByLabel("depot").selectOption("Porto");
    await page.getByLabel("how", { exact: true }).selectOption("post");
    await page.getByLabel("depot").waitFor({ state: "detached" });
    expect(await page.locator("pre").innerText()).not.toContain("Porto");
    await page.getByLabel("how", { exact: true }).selectOption("pickup");
    await page.getByLabel("depot").selectOption("Quito");
    await press(page, "Start the run");

    await fill(page, { "Search the log": "QUITO" });
    await see(page, "1 of 2 lines");
    expect(await page.locator(".log mark").allInnerTexts()).toEqual(["Quito"]);
    await press(page, "Kill");
    await press(dialog, "Kill");
    await seeState(page, "Killed");
    await press(page, "Replay");
    await press(dialog, "Replay");
    await see(page.locator(".facts"), "Repeats");
    await see(page.locator(".log"), "Collect it in Quito.");

    await follow(page, "demo / parcels");
    await press(page, "Delete");
    await press(dialog, "Delete");
    await see(page, "There are no flows yet");
    expect((await api.ask("GET /flows/demo/parcels")).status).toBe(404);
  });

  it("pauses only the backfill whose button was pressed", async () => {
    const { api } = await spawnServe();
    await api.ok("POST /flows", { body: parcels });
    const backfill = "/triggers/demo/parcels/daily/backfill";
    await api.ok(`POST ${backfill}`, { json: { start: "2024-01-01", end: "2024-01-09" } });
    await api.ok(`POST ${backfill}`, { json: { start: "2024-02-01", end: "2024-02-09" } });
    const page = await openAs(browser, api, "operator", "/triggers/demo/parcels/daily");
    const january = page.locator(".backfill", { hasText: "2024-01-01" });

    await press(january, "Pause");
    await see(january, "Resume");

    expect((await api.ok(`GET ${backfill}`)).results).toMatchObject([{ status: "RUNNING" }, { status: "PAUSED" }]);
  });

  it("asks whoever resumes for the inputs that apply", async () => {
    const { api } = await spawnServe();
    await api.ok("POST /flows", { body: refund });
    const { id } = await api.ok("POST /executions/demo/refund");
    const page = await openAs(browser, api, "operator", `/executions/${id}`);
    const dialog = page.getByRole("dialog");
    await press(page, "Resume");
    await dialog.getByLabel("approved").selectOption("false");
    await dialog.getByLabel("reason").waitFor();
    await dialog.getByLabel("approved").selectOption("true");
    await dialog.getByLabel("reason").waitFor({ state: "detached" });
    await dialog.getByLabel("approved").selectOption("false");
    await dialog.getByLabel("reason").selectOption("late");
    await press(dialog, "Resume");

    await see(page.getByRole("region", { name: "Log" }), "Refused as late.");
  });

  it("says what a window waits for, and reruns the one that failed", async () => {
    const { api } = await spawnServe();
    await api.ok("POST /flows", { body: hourly });
    const page = await openAs(browser, api, "operator", "/windows/demo/hourly/hour");
    await page.getByRole("button", { name: "Failed 1" }).waitFor();
    await page.locator("[data-first] [data-window=WAITING]").click();
    await see(page, "It waits for");
    await follow(page, "hourly / hour at 2024-01-02 22:00");
    await page.getByRole("heading", { name: "2024-01-02 22:00" }).waitFor();
    await page.getByRole("application").press("ArrowDown");
    await page.getByRole("heading", { name: "2024-01-01 22:00" }).waitFor();
    const failed = `${page.url().split("?")[0]}?at=2024-01-02T22:00Z`;

    await follow(page, "KV store");
    await press(page, "Add a key");
    await fill(page, { Key: "mended", Value: "true" });
    await press(page, "Save");
    await page.getByRole("button", { name: "mended" }).waitFor();
    await page.goto(failed);
    await press(page, "Rerun");
    await press(page.getByRole("dialog"), "Rerun");
    await page.getByRole("button", { name: "Success 48" }).waitFor();
  });

  it("pauses and tests a trigger, replays an event, manages people, and records who did it", async () => {
    const { api } = await spawnServe();
    await api.ok("POST /flows", { body: uploads });
    const page = await openAs(browser, api, "admin", "/triggers/demo/uploads/hook");
    const dialog = page.getByRole("dialog");
    await press(page, "Test");
    await fill(dialog, { Event: "{oops" });
    await press(dialog, "Send the event");
    await see(dialog, "The event is not JSON");
    await fill(dialog, { Event: '{"body": {"note": "Made up"}}' });
    await press(dialog, "Send the event");
    await see(page.locator(".log"), "Made up");

    await api.ok("POST /executions/webhook/demo/uploads/the-webhook-key", { json: { note: "Real" } });
    await follow(page, "Events");
    await page
      .getByRole("link", { name: /^\w{13}$/ })
      .first()
      .click();
    await press(page, "Replay");
    await press(dialog, "Replay");
    await see(page.locator(".log"), "Real");
    await follow(page, "Triggers");
    await press(page, "Pause");
    await see(page, "Paused by admin.");

    await follow(page, "Tokens");
    await press(page, "Create a token");
    await fill(dialog, { Name: "deploy" });
    await press(dialog, "Create");
    const token = await page.locator("pre").innerText();
    expect(await api.ok("GET /me", { token })).toMatchObject({ role: "viewer" });
    await press(page, "Revoke");
    await press(dialog, "Revoke");
    await expect.poll(async () => (await api.ask("GET /me", { token })).status).toBe(401);

    await follow(page, "Users");
    await press(page, "Add a user");
    await fill(dialog, { Name: "second", Password: PASSWORD });
    await press(dialog, "Add");
    await press(page.getByRole("row", { name: "second" }), "Edit");
    await dialog.getByLabel("Role").selectOption("operator");
    await fill(dialog, { "New password": `${PASSWORD}, changed` });
    await press(dialog, "Save");
    await page.getByRole("row", { name: "second Operator" }).waitFor();
    await api.ok("POST /users", { json: { name: "third", password: PASSWORD, role: "viewer" } });
    await page.reload();
    await press(page.getByRole("row", { name: "third" }), "Remove");
    await press(dialog, "Remove");
    await page.getByRole("row", { name: "third" }).waitFor({ state: "detached" });
    await follow(page, "Changes");
    await page.getByRole("row", { name: "admin triggers.pause" }).waitFor();
    await page.locator(".account").click();
    await press(page, "Sign out");
    await fill(page, { Name: "second", Password: `${PASSWORD}, changed` });
    await press(page, "Sign in");
    await see(page.locator("main"), "Operator");
  });

  it("offers a viewer nothing that changes anything, hides the webhook's key, and is quiet while hidden", async () => {
    const { api } = await spawnServe();
    await api.ok("POST /flows", { body: uploads });
    const page = await openAs(browser, api, "viewer", "/triggers/demo/uploads/hook");
    await see(page, "/executions/webhook/demo/uploads/******");
    expect(await page.locator(".page-head").getByRole("button").count()).toBe(0);
    expect(await page.getByRole("link", { name: "Users" }).count()).toBe(0);
    await page.goto("/flows/demo/uploads/source");
    await see(page.getByLabel("Flow source"), "key: ******");
    expect(await page.getByRole("button", { name: "Save" }).count()).toBe(0);

    await page.clock.install();
    await page.goto("/");
    await see(page, "Backlog");
    await page.evaluate(`{
      const realFetch = fetch;
      window.asked = 0;
      window.fetch = (...request) => (asked++, realFetch(...request));
      Object.defineProperty(document, "visibilityState", { value: "hidden", configurable: true });
    }`);
    await page.clock.runFor(60_000);
    expect(await page.evaluate("asked")).toBe(0);
    await page.evaluate("delete document.visibilityState");
    await page.clock.runFor(6000);
    await expect.poll(() => page.evaluate("asked")).toBeGreaterThan(0);
  });

  it("passes axe on every page in light and dark, and fits a phone", async () => {
    const cwd = scratchFolder();
    await mkdir(join(cwd, "flows"));
    await writeFile(join(cwd, "flows", "hourly.yaml"), hourly);
    const { api } = await spawnServe(["--flows", "flows"], { cwd });
    await api.ok("POST /flows", { body: uploads.replace("WARN", "INFO") });
    await api.ok("PUT /flows/demo/uploads", { body: uploads });
    await api.ok("PUT /namespaces/demo/kv/cursor", { json: { value: 1 } });
    await api.ok("POST /tokens", { json: { name: "deploy", role: "operator" } });
    const { id } = await api.ok("POST /executions/webhook/demo/uploads/the-webhook-key", { json: { note: "Hi" } });
    const { eventId } = await api.ok(`GET /executions/${id}`);

    const signIn = await openPage(browser, api);
    await signIn.goto("/");
    await see(signIn, "Password");
    const faults = await accessibilityFaults(signIn);

    // Each with some text that shows it has loaded.
    const views = {
      "/": "Backlog",
      "/flows": "Last execution",
      "/flows/new": "my_first_flow",
      "/flows/demo/hourly": "Backlog",
      "/flows/demo/hourly/source": "This flow belongs to a file",
      "/flows/demo/uploads/graph": "Webhook",
      "/flows/demo/uploads/revisions": "From revision 1 to 2",
      "/flows/demo/uploads/run": "The same with curl",
      "/executions": "Started by",
      [`/executions/${id}`]: /^Hi$/,
      [`/executions/${id}/inputs`]: "Trigger variables",
      "/triggers": "Last event",
      "/triggers/demo/uploads/hook": "Webhook URL",
      "/windows": "Latest windows",
      "/windows/demo/hourly/hour?at=2024-01-02T23:00Z&state=FAILED": "It waits for",
      "/events?why=s3://bucket/key": "No trigger covers",
      [`/events/${eventId}`]: "It started execution",
      "/kv": "cursor",
      "/users": "Added",
      "/tokens": "deploy",
      "/changes": "tokens.create",
      "/account": "Times are in",
    };
    const page = await openAs(browser, api, "admin", "/");
    for (const [path, text] of Object.entries(views)) {
      await page.setViewportSize({ width: 1360, height: 900 });
      await page.evaluate(`history.pushState(null, "", ${JSON.stringify(path)})`);
      await see(page.locator("main"), text);
      faults.push(...(await accessibilityFaults(page)));
      await page.setViewportSize({ width: 375, height: 800 });
      if (await page.evaluate("document.documentElement.scrollWidth > 375")) faults.push(`${path} is too wide`);
    }
    expect(faults).toEqual([]);
  });
});
