import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { operations } from "../../src/operations/index.ts";
import { keyValues } from "../../src/store/key-values.ts";
import { failing, HOOK, logging, probing, tokenFor, webhook, yamlOf } from "../operations/support.ts";
import { type CliOptions, runCli, spawnCli } from "../support/cli.ts";
import { startServed } from "../support/http.ts";
import { startHttpServer, startTlsServer } from "../support/http-server.ts";
import { probe } from "../support/probe.ts";
import { scratchFolder } from "../support/scratch.ts";
import { freePort } from "../support/servers/free-port.ts";

async function start() {
  const { plugin, calls } = probe();
  const served = await startServed({ plugins: [plugin] });
  const cwd = scratchFolder();
  const cli = (line: string, options?: CliOptions) => runCli(line.split(" "), { api: served.api, cwd, ...options });
  return Object.assign(served, { cli, cwd, calls });
}

describe("the CLI against a service", () => {
  it("starts a run with a file, follows it, and downloads the file", async () => {
    await using served = await start();
    await served.deploy({ inputs: [{ id: "data", type: "FILE" }], tasks: [logging("{{ read(inputs.data) }}")] });
    await writeFile(join(served.cwd, "my#1.csv"), "rows");

    const started = await served.cli("executions start test/flow -i data=my#1.csv --label team=a --follow --json");
    const { id, inputs } = started.json();

    expect(started).toMatchObject({ code: 0, stderr: expect.stringContaining("log: rows") });
    expect((await served.cli("executions --flow test/flow --label team=a --state success --since 1h")).stdout).toMatch(
      new RegExp(`^ID +FLOW.*\n${id} +test/flow +SUCCESS .*team=a\n$`),
    );
    await served.cli(`executions file ${id} ${inputs.data} -o copy`);
    expect(await readFile(join(served.cwd, "copy"), "utf8")).toBe("rows");
    expect((await served.cli(`executions file ${id} ${inputs.data}`)).stdout).toBe("rows");
    expect((await served.cli(`executions file ${id} ${inputs.data} -o -`)).stdout).toBe("rows");
  });

  it.each(["café", "日本"])("starts one run for the idempotency key %s, with a file or without", async (key) => {
    await using served = await start();
    await served.deploy({ inputs: [{ id: "data", type: "FILE", required: false }] });
    await writeFile(join(served.cwd, "a.csv"), "rows");

    const first = await served.cli(`executions start test/flow --idempotency-key ${key}`);
    const again = await served.cli(`executions start test/flow --idempotency-key ${key} -i data=a.csv`);

    expect(first.code).toBe(0);
    expect(again).toMatchObject({ code: 0, stdout: first.stdout });
  });

  it("restarts, replays and kills, one or by filter, and exits by the outcome", async () => {
    await using served = await start();
    await served.deploy(
      { triggers: [webhook()], tasks: [probing("flaky", { failures: 1 })] },
      { id: "slow", tasks: [probing("held", { hold: true })] },
    );
    const { id, eventId } = await served.api.ok(`POST ${HOOK}`);
    const slow = await served.begin(undefined, "test/slow");

    expect(await served.cli(`logs ${id} --follow`)).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("ERROR flaky:"),
    });
    expect(await served.cli(`executions restart ${id} --follow`)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("ended SUCCESS"),
    });
    for (const each of [id, eventId]) expect((await served.cli(`replay ${each} --json`)).json().originalId).toBe(id);
    expect((await served.cli("executions kill")).code).toBe(1);
    expect((await served.cli("executions kill --flow slow")).stdout).toBe("1 of 1 done.\n");
    expect(await served.cli(`executions get ${slow} --follow`)).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/State +KILLED/),
    });
  });

  it("follows a list, printing each new execution and each change once", async () => {
    await using served = await start();
    await served.deploy({ tasks: [probing("held", { hold: true })] });
    const first = await served.begin();
    await expect.poll(() => served.calls.length).toBe(1);
    const { output } = await spawnCli(["executions", "--follow", "--json"], { api: served.api });
    const printed = () =>
      output.stdout
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line))
        .map(({ id, state }) => `${id} ${state.current}`);
    await expect.poll(printed).toHaveLength(1);

    const second = await served.begin();
    await expect.poll(printed).toContain(`${second} RUNNING`);
    served.calls[0]?.release();

    await expect.poll(printed).toEqual([`${first} RUNNING`, `${second} RUNNING`, `${first} SUCCESS`]);
  });

  it("lets no escape in an event, a label or an error reach the terminal", async () => {
    await using served = await start();
    await served.deploy({
      triggers: [webhook({ labels: { from: "{{ trigger.body.text }}" } })],
      tasks: [failing("fail", { errorMessage: "{{ trigger.body.text }}" })],
    });
    const text = "\u001b]0;title\u0007\u009b2J";
    const { id, eventId } = await served.api.ok(`POST ${HOOK}`, { json: { text } });
    await served.finished(id);

    const lines = [
      "executions",
      `executions get ${id}`,
      `logs ${id}`,
      `events get ${eventId}`,
      "status",
      `executions get ${id} --json`,
    ];
    const results = await Promise.all(lines.map((line) => served.cli(line)));

    for (const { stdout } of results) expect(stdout).toContain("\\u001b]0;title\\u0007\\u009b2J");
    for (const { stdout } of results) expect(stdout).not.toMatch(/[^\P{Cc}\n]/u);
    expect(results.at(-1)?.json().labels[0].value).toBe(text);
  });

  it("pauses, resumes and tests triggers", async () => {
    await using served = await start();
    await served.deploy({ triggers: [webhook(), webhook({ id: "off", key: "other", disabled: true })] });

    expect((await served.cli("triggers pause test/flow/hook")).stdout).toMatch(
      /hook .* PAUSED .*Paused by service token/,
    );
    expect((await served.cli("triggers resume --all --json")).json().results).toMatchObject([
      { triggerId: "hook", health: "OK" },
    ]);
    expect((await served.cli("triggers get test/flow/hook")).stdout).toContain(HOOK);
    expect((await served.cli("triggers test test/flow/hook --follow")).stdout).toContain("ended SUCCESS");
  });

  it("saves a flow, refuses a stale save, and manages people and tokens", async () => {
    await using served = await start();
    for (const description of ["one", "two"]) {
      await writeFile(join(served.cwd, "made.yaml"), yamlOf({ description }));
      await served.cli("flows save made.yaml");
    }

    expect((await served.cli("flows get test/made")).stdout).toBe(yamlOf({ description: "two" }));
    expect(await served.cli("flows save made.yaml --expect-revision 1")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("revision 2"),
    });
    await served.cli("users add ada --role operator", { stdin: "a long password\r\n" });
    expect(await served.api.ok("POST /session", { json: { name: "ada", password: "a long password" } })).toMatchObject({
      role: "operator",
    });
    const token = (await served.cli("tokens create ci")).stdout.trim();
    expect((await served.cli(`api session.get --token ${token}`)).json()).toEqual({ name: "token:ci", role: "viewer" });
    expect((await served.cli("audit")).stdout).toMatch(/service token +tokens.create +ci as viewer/);
  });

  it("saves no flow from a file in another encoding, whose letters would be lost", async () => {
    await using served = await start();
    await writeFile(join(served.cwd, "made.yaml"), yamlOf({ description: "Café" }), "latin1");

    for (const line of ["flows save made.yaml", "api flows.create source=@made.yaml"]) {
      expect(await served.cli(line)).toMatchObject({ code: 1, stderr: expect.stringContaining("not UTF-8") });
    }
    expect((await served.api.ok("GET /flows")).total).toBe(0);
  });

  it("lists all that there is, however many pages that takes", async () => {
    await using served = await start();
    const { store, host } = served.service;
    const values = keyValues({ read: store.read, clock: host.clock, committer: store, updatedBy: "a test" });
    const keys = Array.from({ length: 10_001 }, (_, index) => `key${index}`);
    await Promise.all(keys.map((key) => values.set({ namespace: "shop", key, value: 1, overwrite: true })));

    const { results, total } = (await served.cli("kv shop --json")).json();

    expect([total, results.map(({ key }: { key: string }) => key).sort()]).toEqual([keys.length, keys.sort()]);
  });

  it("says so when something else answers, or the answer breaks off", async () => {
    const signInPage = await startHttpServer((response) => response.end("<html>Sign in</html>"));
    const dying = await startHttpServer((response) => response.write("{", () => response.destroy()));

    expect(await runCli(["flows", "--url", signInPage.url])).toMatchObject({
      code: 1,
      stderr: "The answer was 200, and not from Tripline.\nCheck --url.\n",
    });
    for (const words of [["flows"], ["executions", "file", "some", "uri"]]) {
      const { code, stderr } = await runCli([...words, "--url", dying.url]);
      expect([code, stderr]).toEqual([3, expect.stringMatching(/^No service answers/)]);
    }
  });

  it("says how to trust a service's certificate", async () => {
    expect(await runCli(["flows", "--url", await startTlsServer()])).toMatchObject({
      code: 3,
      stderr: expect.stringMatching(/is not trusted: self.signed certificate.*NODE_EXTRA_CA_CERTS/s),
    });
  });

  it("asks for another host name when a trusted certificate does not list this one", async () => {
    const certificate = join(scratchFolder(), "server.pem");
    const url = await startTlsServer({ saveCertificateAs: certificate });
    const { stderr } = await runCli(["flows", "--url", url], { env: { NODE_EXTRA_CA_CERTS: certificate } });
    expect(stderr).toMatch(/does not match.*\nUse a host name that the certificate lists/);
  });

  it("says where a proxy redirects to, and sends nothing there", async () => {
    const elsewhere = await startHttpServer();
    const proxy = await startHttpServer((response, { url }) => {
      response.writeHead(308, { location: elsewhere.url + url }).end();
    });

    expect(await runCli(["flows", "--url", proxy.url])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`redirects to ${elsewhere.url}/api/v1/flows`),
    });
    expect(elsewhere.requests).toEqual([]);
  });

  it("reaches every operation by its name", async () => {
    await using served = await start();
    await served.deploy({ inputs: [{ id: "n", type: "INT" }] });

    expect((await served.cli("api --json")).json().map(({ name }: any) => name)).toEqual(
      operations.map(({ name }) => name),
    );
    expect(
      (await served.cli('api executions.start namespace=test flowId=flow wait=true inputs={"n":3} labels=a:b')).json(),
    ).toMatchObject({ inputs: { n: 3 }, labels: [{ key: "a" }], state: { current: "SUCCESS" } });
  });

  it("has an exit code for each kind of failure", async () => {
    await using served = await start();
    const viewer = await tokenFor(served.api, "viewer");

    const lines = [
      "executions --state DONE",
      `executions --url 127.0.0.1:${await freePort()}`,
      "executions --token wrong",
      `users --token ${viewer}`,
      "executions get nonsense",
    ];
    const results = await Promise.all(lines.map((line) => served.cli(line)));

    expect(results.map(({ code }) => code)).toEqual([2, 3, 4, 4, 5]);
    for (const { stderr } of results) expect(stderr).not.toMatch(/^$|\n\s+at /);
  });
});
