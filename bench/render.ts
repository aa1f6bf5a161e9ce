// Rendering beside Nunjucks, on templates that both accept, each compiled once: `npx tsx bench/render.ts [RENDERS]`.
// The target is twice its speed. Each escaped template is held against Nunjucks twice: escaping nothing, where we do
// more than it does, and doing the same job with its own filters.
import { equal } from "node:assert/strict";
import nunjucks from "nunjucks";
import { compileTemplate } from "../src/expression/index.ts";
import type { Place, Scope } from "../src/model/template.ts";
import type { Data } from "../src/model/value.ts";
import { median, printTable, sizeArgument } from "./support/report.ts";

const ROUNDS = 7;

const BODY = '{"id": {{ trigger.body.id }}, "name": "{{ trigger.body.customer.name }}", "run": "{{ execution.id }}"}';
const ADDRESS = "https://shop.test/orders/{{ trigger.body.id }}?city={{ trigger.body.customer.city }}";

const CASES: Record<string, { source: string; place?: Place; forNunjucks?: string }> = {
  "one value": { source: "Order {{ trigger.body.id }} arrived" },
  "three values": { source: BODY },
  "three values, escaped for JSON": { source: BODY, place: "json" },
  "three values, both escape for JSON": {
    source: BODY,
    place: "json",
    forNunjucks: BODY.replace(/"?\{\{ (\S+) \}\}"?/g, "{{ $1 | dump }}"),
  },
  "two values, escaped for a URL": { source: ADDRESS, place: "url" },
  "two values, both escape for a URL": {
    source: ADDRESS,
    place: "url",
    forNunjucks: ADDRESS.replace("city }}", "city | urlencode }}"),
  },
  condition: { source: "{{ trigger.body.total > 100 and trigger.body.customer.city == 'Oslo' }}" },
  filters: {
    source:
      "{{ trigger.body.customer.name | upper }} has {{ trigger.body.items | length }}: {{ trigger.body.tags | join('+') }}",
  },
  loop: {
    source:
      "{% for item in trigger.body.items %}{% if item.count > 1 %}{{ item.count }} x {% endif %}{{ item.sku }}\n{% endfor %}",
  },
};

function event(id: number): Data {
  const items = Array.from({ length: 10 }, (_, index) => ({ sku: `sku-${id}-${index}`, count: index % 3 }));
  const customer = { name: `Customer ${id}`, city: id % 2 ? "Oslo" : "Lima" };
  return {
    execution: { id: `run${id}` },
    trigger: { body: { id, total: id * 3, customer, items, tags: ["new", "web"] } },
  };
}

const events = Array.from({ length: 100 }, (_, id) => event(id));
const scopes = events.map(
  (names): Scope => ({ get: (name) => names[name], functions: { now: Date.now, secret: String } }),
);
const environment = new nunjucks.Environment(null, { autoescape: false });
const renders = sizeArgument(500_000);

/** By processor time, which other work on the machine disturbs less than it does the clock. */
function nanosecondsEach(render: (index: number) => unknown): number {
  const start = process.cpuUsage();
  for (let index = 0; index < renders; index++) render(index % events.length);
  const { user, system } = process.cpuUsage(start);
  return ((user + system) * 1000) / renders;
}

const rows: Record<string, Record<string, number | string>> = {};
for (const [name, { source, place, forNunjucks = source }] of Object.entries(CASES)) {
  const template = compileTemplate(source, { place });
  const baseline = new nunjucks.Template(forNunjucks, environment, undefined, true);
  const ours = (index: number): unknown => template.render(scopes[index] as Scope);
  const theirs = (index: number): unknown => baseline.render(events[index]);
  for (const index of events.keys()) equal(ours(index), theirs(index));

  const rounds = Array.from({ length: ROUNDS }, () => ({
    ours: nanosecondsEach(ours),
    theirs: nanosecondsEach(theirs),
  }));
  const tripline = median(rounds.map((round) => round.ours));
  const other = median(rounds.map((round) => round.theirs));
  rows[name] = {
    "Tripline, ns": Math.round(tripline),
    "Nunjucks, ns": Math.round(other),
    ratio: (other / tripline).toFixed(2),
  };
}
printTable(rows);
