import { createHmac } from "node:crypto";
import { expect, it } from "vitest";
import { manualClock } from "../support/clock.ts";
import { SIGNING_SECRET, serve } from "./support.ts";

const digest = (text: string) => createHmac("sha256", SIGNING_SECRET).update(text).digest("hex");

it("fulfils a Stripe payment once, and only if it is signed", async () => {
  const { push, succeeds, bodies } = await serve("stripe_payments");
  const body = JSON.stringify({
    id: "evt_1",
    type: "payment_intent.succeeded",
    data: { object: { id: "pi_1", amount: 990 } },
  });
  const time = Math.floor(Date.now() / 1000);
  const signed = { key: "stripe", headers: { "Stripe-Signature": `t=${time},v1=${digest(`${time}.${body}`)}` } };

  const replies = [await push(body, { key: "stripe" }), await push(body, signed), await push(body, signed)];

  expect(replies.map(({ status }) => status)).toEqual([401, 200, 200]);
  await succeeds();
  expect(bodies("/fulfilments")).toEqual([{ payment: "pi_1", amount: 990 }]);
});

it("deploys a push to main, whatever its message holds", async () => {
  const { service, push } = await serve("deploy_on_github_push");
  const pushTo = (ref: string) => {
    const body = JSON.stringify({ ref, deleted: false, after: "abc", head_commit: { message: "$(id); 'x'" } });
    return push(body, { key: "github", headers: { "X-Hub-Signature-256": `sha256=${digest(body)}` } });
  };

  expect((await pushTo("refs/heads/draft")).status).toBe(204);
  const { messages } = await service.finished((await pushTo("refs/heads/main")).json().id);
  expect(messages).toEqual(["Deploying abc: $(id); 'x'"]);
});

it("rebuilds a site once for a burst of edits", async () => {
  const clock = manualClock();
  const { push, succeeds, bodies } = await serve("rebuild_when_edits_stop", { clock });
  for (const page of [1, 2, 3]) await push({ site: "docs", page });

  clock.advance("PT2M");

  await succeeds();
  expect(bodies("/sites/docs/builds")).toEqual([{ edits: 3 }]);
});

it("pays a small refund, and never a large one that nobody approves", async () => {
  const clock = manualClock();
  const { service, push, bodies, slack } = await serve("approve_large_refunds", { clock });
  await push({ order: "A1", amount: 20 });
  const large = (await push({ order: "A2", amount: 900 })).json().id;
  await expect.poll(() => service.states()).toEqual(["SUCCESS", "PAUSED"]);

  clock.advance("P2D");

  expect((await service.finished(large)).state).toBe("CANCELLED");
  expect(slack()).toEqual([expect.stringContaining(`resume ${large}`)]);
  expect(bodies("/refunds")).toEqual([{ order: "A1", amount: 20 }]);
});

it("tells of an Event Grid order only if it is large", async () => {
  const { push, succeeds, slack } = await serve("event_grid_large_orders");
  const order = (total: number) => ({
    id: `${total}`,
    eventType: "Shop.OrderPlaced",
    data: { customer: "Acme", total },
  });

  await push([order(999), order(1000)]);

  await succeeds();
  expect(slack()).toEqual(["Acme ordered for 1000."]);
});

it("reports on a working day, and not on a holiday", async () => {
  const clock = manualClock("2030-01-01T07:59:30Z");
  const { service, succeeds, slack } = await serve("working_day_report", { clock, reply: () => '{"open": 4}' });
  clock.advance("PT30S");
  await expect.poll(() => service.events()).toMatchObject([{ outcome: "FILTERED" }]);

  clock.advance("P1D");

  await succeeds();
  expect(slack()).toEqual(["Wednesday 2 January: 4 orders are open."]);
});

it("announces each release once", async () => {
  const clock = manualClock();
  const versions = ["1.0", "1.0", "1.1"];
  const reply = ({ url }: { url: string }) =>
    url === "/slack" ? "ok" : JSON.stringify({ version: versions.shift() ?? "1.1" });
  const { service, succeeds, slack } = await serve("announce_new_releases", { clock, reply });

  const pollAgain = async () => {
    clock.advance("PT15M");
    return (await service.executions()).length;
  };
  await expect.poll(pollAgain).toBe(2);

  await succeeds(2);
  expect(slack()).toEqual(["Version 1.0 is out.", "Version 1.1 is out."]);
});

it("tells of another flow's failure", async () => {
  const { service, succeeds, slack } = await serve("failures_to_slack");
  await service.deploy({ tasks: [{ id: "fail", type: "core.execution.Fail" }] });

  const { id } = await service.run();

  await succeeds();
  expect(slack()).toEqual([`test/flow failed. See: tripline logs ${id}`]);
});
