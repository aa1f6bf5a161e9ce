import { describe, expect, it } from "vitest";
import { z } from "zod";
import { loadFlow } from "../../src/flow/load.ts";
import { outlineOf } from "../../src/flow/outline.ts";
import { DEFAULT_LIMITS } from "../../src/model/limits.ts";
import { builtIn, LOG_TASK, load, loadValid, probeFlow, problemsOf, scopeOf, withProbe } from "./support.ts";

const SCRIPT_FLOW =
  "id: a\nnamespace: b\ntasks:\n  - id: c\n    type: core.log.Log\n    message: |\n      one\n      two\n";
const loadText = (text, limits = undefined) => loadFlow(text, { catalogue: builtIn, limits });
const configOf = (task) => task.config.render(scopeOf());

describe("a flow file", () => {
  it.each([
    ["a byte order mark", `\uFEFF${SCRIPT_FLOW}`],
    ["CRLF", SCRIPT_FLOW.replaceAll("\n", "\r\n")],
    ["document markers and blank lines", `\n\n---\n${SCRIPT_FLOW}...\n`],
    ["catalogue metadata", `${SCRIPT_FLOW}extend:\n  title: "{{ not a template"\n`],
  ])("means the same with %s", (_, text) => {
    const { flow, problems } = loadText(text);
    expect(problems).toEqual([]);
    expect(configOf(flow.tasks[0]).message).toBe("one\ntwo\n");
  });

  it.each([
    ["a tab", "id: a\ntasks:\n\t- id: b\n", 3, /indented with a tab/],
    ["two flows", `${SCRIPT_FLOW}---\n${SCRIPT_FLOW}`, 9, /more than one document/],
    ["an unquoted template", "id: a\nnamespace: {{ b }}\n", 2, /Put the template in quotes/],
    ["a repeated key", "id: a\nid: b\n", 2, /"id" is given twice/],
    ["a glob read as an alias", "id: a\nfiles: *.csv\n", 2, /put the value in quotes/],
    ["a Markdown fence", `\`\`\`yaml\n${SCRIPT_FLOW}\`\`\`\n`, 1, /Markdown fence/],
    ["a no-break space", SCRIPT_FLOW.replace(" ", "\u00a0"), 1, /no-break space/],
    ["nothing", "", 1, /is empty/],
    ["a list", "- a\n", 1, /does not hold a map/],
    ["UTF-16", Buffer.from(`\uFEFF${SCRIPT_FLOW}`, "utf16le").toString(), 1, /Save the file as UTF-8/],
  ])("with %s is refused with the cause", (_, text, line, words) => {
    const { flow, problems } = loadText(text);
    expect(flow).toBeUndefined();
    expect(problems.map(({ at, problem, fix }) => [at.line, `${problem} ${fix}`])).toEqual([
      [line, expect.stringMatching(words)],
    ]);
  });

  it("may share keys through anchors and merges", () => {
    const flow = loadValid(
      "tasks:\n  - &base { id: a, type: core.log.Log, message: shared }\n  - { <<: *base, id: b }",
    );
    expect(flow.tasks.map((task) => [task.id, configOf(task).message])).toEqual([
      ["a", "shared"],
      ["b", "shared"],
    ]);
  });

  it("is refused when its aliases would unfold into a huge flow", () => {
    const levels = Array.from({ length: 30 }, (_, n) => `  v${n + 1}: &v${n + 1} [*v${n}, *v${n}, *v${n}]`);
    expect(problemsOf(`variables:\n  v0: &v0 x\n${levels.join("\n")}\n${LOG_TASK}`)).toEqual([
      expect.stringContaining("flow.too-large"),
    ]);
  });

  it.each([300, 50_000])("is refused when nested %i deep", (depth) => {
    expect(problemsOf(`variables: { a: ${"[".repeat(depth)}${"]".repeat(depth)} }`)).toEqual([
      expect.stringMatching(/nested/),
    ]);
  });

  it("is refused past the size limit", () => {
    const { problems } = loadText(SCRIPT_FLOW, { ...DEFAULT_LIMITS, maxFlowSize: 50 });
    expect(problems).toMatchObject([{ code: "flow.too-large" }]);
  });
});

describe("problems", () => {
  it("are all reported at once, each with its line, cause and fix", () => {
    const body = `concurency: { limit: 1 }
tasks:
  - id: a
    type: core.log.Log
    mesage: hi
  - id: a
    type: io.kestra.plugin.core.log.Logg
  - id: b c
    type: core.log.Log
    level: LOUD
    message: |
      fine
      and {{ 1 + }}
    retry: { type: constant, interval: 5 }
triggers:
  - { id: t, type: core.log.Log }`;
    expect(problemsOf(body)).toEqual([
      '3:1 flow.unknown-key The flow has no key "concurency". Did you mean "concurrency"?',
      '7:5 flow.unknown-key Task "a" has no key "mesage". Did you mean "message"?',
      '8:9 flow.duplicate-id The task id "a" is already used on line 5. Give each task an id of its own.',
      '9:11 flow.unknown-type Tripline has no type "io.kestra.plugin.core.log.Logg". Did you mean "core.log.Log"?',
      expect.stringMatching(/^10:9 flow.bad-value "id" of task "b c" .* Use letters, digits/),
      expect.stringMatching(/^12:12 flow.bad-value "level" of task "b c" cannot be "LOUD". Use one of: TRACE/),
      expect.stringMatching(/^15:\d+ template\./),
      expect.stringMatching(/^16:40 flow.bad-value "retry.interval" .* not a duration. Write it like PT30S/),
      '18:20 flow.wrong-kind "core.log.Log" is a task, not a trigger. Move it to "tasks".',
    ]);
  });

  it("name the nearest type that there is", () => {
    expect(problemsOf("tasks: [{ id: a, type: io.kestra.plugin.scripts.ruby.Script }]")).toEqual([
      expect.stringMatching(/no type "io.kestra.plugin.scripts.ruby.Script".*scripts.python.Script/),
    ]);
  });

  it("say so when a key of Kestra's is not honoured", () => {
    expect(load(`sla: []\n${LOG_TASK}`)).toMatchObject({
      flow: {},
      problems: [{ code: "flow.unsupported-key", severity: "warning" }],
    });
    expect(load(`listeners: []\n${LOG_TASK}`)).toMatchObject({
      flow: undefined,
      problems: [{ code: "flow.unsupported-key" }],
    });
  });

  it("include those of a type's own check, which sees only constant keys", () => {
    const check = ({ config, given, report }) =>
      report({ code: "probe", path: ["b"], problem: JSON.stringify(config), fix: given.b });
    const catalogue = withProbe({ a: z.int(), b: z.int() }, { check });
    expect(problemsOf(probeFlow('a: 1\nb: "{{ n }}"'), catalogue)).toEqual(['7:8 probe {"a":1} {{ n }}']);
  });

  it("include a warning for a misspelt top-level name", () => {
    expect(problemsOf('tasks: [{ id: a, type: core.log.Log, message: "{{ triger.date }} {{ workingDir }}" }]')).toEqual(
      [expect.stringMatching(/flow.unknown-name .*Did you mean "trigger"/)],
    );
  });

  it("are only warnings when the flow is merely doubtful", () => {
    const body = `inputs: [{ id: day, type: DATE }, { id: size, type: INT, defaults: big }]
tasks:
  - { id: fetch-all, type: core.http.Request, uri: "http://localhost/{{ inputs.dya }}" }
  - { id: a, type: core.log.Log, message: "{{ outputs.fetch-all.body }}" }
  - { id: b, type: core.log.Log, message: "{{ outputs['fetch-all'].bdy }} {{ vars.x ?? 1 }}" }
triggers:
  - { id: hook, type: core.trigger.Webhook, key: k, inputs: { other: 1 } }`;
    expect(load(body).flow).toBeDefined();
    expect(problemsOf(body)).toEqual([
      expect.stringContaining("flow.bad-default"),
      expect.stringMatching(/flow.unknown-input .*Did you mean "day"/),
      expect.stringMatching(/flow.unknown-task .*\['fetch-all'\]/),
      expect.stringMatching(/flow.unknown-output .*Did you mean "body"/),
      expect.stringMatching(/flow.missing-input .*"day"/),
      expect.stringMatching(/flow.unknown-input .*"other"/),
    ]);
  });

  it("spare the inputs of a pause that read each other", () => {
    const body = `tasks:
  - id: ask
    type: core.flow.Pause
    onResume:
      - { id: approved, type: BOOL }
      - { id: why, type: STRING, dependsOn: { inputs: [approved], condition: "{{ inputs.approved and inputs.other }}" } }`;
    expect(problemsOf(body)).toEqual([expect.stringMatching(/flow.unknown-input .*"other"/)]);
  });
});

describe("other spellings", () => {
  it("of types and common keys mean the same", () => {
    const flow = loadValid(`tasks:
  - id: a
    type: io.kestra.core.tasks.log.Log
    message: hi
    when: "{{ go }}"
    workerGroup: { key: gpu }
    retry: { type: random, minInterval: PT1S, maxInterval: PT2S, maxAttempt: 3 }`);
    const [task] = flow.tasks;
    expect(task).toMatchObject({
      definition: { type: "core.log.Log" },
      retry: { maxAttempts: 3, interval: 1000, maxInterval: 2000 },
    });
    expect([task.runIf.render(scopeOf({ go: true })), task.runIf.render(scopeOf({ go: 0 }))]).toEqual([true, false]);
  });

  it("move a key into the map where it now lives", () => {
    const flow = loadValid(`tasks:
  - { id: a, type: io.kestra.plugin.fs.http.Request, uri: "http://localhost", allowFailed: true, options: { basicAuthUser: u, basicAuthPassword: p } }
  - { id: b, type: scripts.shell.Commands, commands: [ls], runner: DOCKER, docker: { image: alpine } }`);
    expect(flow.tasks.map((task) => task.config.render(scopeOf()))).toMatchObject([
      { options: { allowFailed: true, auth: { type: "BASIC", username: "u", password: "p" } } },
      { taskRunner: { type: "scripts.runner.docker.Docker", image: "alpine" } },
    ]);
  });

  it("may not be given beside the current one", () => {
    expect(problemsOf("tasks: [{ id: a, type: core.log.Log, message: m, when: 1, runIf: 1 }]")).toEqual([
      expect.stringContaining("flow.duplicate-key"),
    ]);
  });
});

describe("pluginDefaults", () => {
  const catalogue = withProbe({ size: z.int().optional(), tags: z.record(z.string(), z.string()).optional() });
  const withDefaults = (keys, defaults) =>
    loadValid(`${probeFlow(keys)}\npluginDefaults: ${defaults}`, catalogue).tasks[0];

  it("merge deeply under a task's own values", () => {
    const task = withDefaults(
      "size: 1\ntags: { a: own }",
      "[{ type: io.kestra.plugin.test.Probe, values: { size: 2, tags: { a: x, b: y } } }]",
    );
    expect(configOf(task)).toEqual({ size: 1, tags: { a: "own", b: "y" } });
  });

  it("win when forced, whichever spelling each side uses", () => {
    const own = "retry: { type: constant, interval: PT1S, maxAttempts: 9 }";
    expect(
      withDefaults(own, "[{ type: test, forced: true, values: { retry: { maxAttempt: 2 } } }]").retry.maxAttempts,
    ).toBe(2);
  });

  it("for a family give each type only the keys it has, and warn of a key that none has", () => {
    const body = `${probeFlow("")}\n  - { id: b, type: core.log.Log }\npluginDefaults: [{ type: io.kestra.plugin, values: { size: 1, message: hi, colour: red } }]`;
    const { flow, problems } = load(body, catalogue);
    expect(flow.tasks.map(configOf)).toMatchObject([{ size: 1 }, { message: "hi" }]);
    expect(problems).toMatchObject([{ code: "flow.unused-default", problem: expect.stringContaining("colour") }]);
  });

  it("are refused when they would unfold without end", () => {
    const not = "{ type: core.condition.Not }";
    const body = `${LOG_TASK}
triggers: [{ id: hook, type: core.trigger.Webhook, key: k, conditions: [${not}] }]
pluginDefaults: [{ type: core.condition.Not, values: { conditions: [${not}, ${not}] } }]`;
    expect(problemsOf(body)).toContainEqual(expect.stringMatching(/nested more than 100 conditions deep/));
  });

  it("are refused, with that as the one problem, when a large value goes to many tasks", () => {
    const tasks = Array.from({ length: 2000 }, (_, index) => `  - { id: t${index}, type: core.log.Log }`);
    const defaults = `pluginDefaults: [{ type: core.log.Log, values: { message: [${Array(20_000).fill("a")}] } }]`;
    expect(problemsOf(["tasks:", ...tasks, defaults].join("\n"))).toEqual([
      expect.stringMatching(/^2004:48 flow.too-large With these defaults written out/),
    ]);
  });

  it("have their faults shown where they are written", () => {
    expect(
      problemsOf(`${probeFlow("")}\npluginDefaults:\n  - type: test.Probe\n    values: { size: big }`, catalogue),
    ).toEqual([expect.stringMatching(/^9:21 flow.bad-value/)]);
  });
});

describe("a duration", () => {
  it.each(["P1M", "p1y", "P1M2DT3H"])("such as %s is refused, since months vary in length", (duration) => {
    const window = `{ id: w, type: core.trigger.TumblingWindow, size: P1M, startTime: 2030-01-01, delay: ${duration} }`;
    expect(problemsOf(`tasks: [{ id: p, type: core.flow.Pause, delay: ${duration} }]\ntriggers: [${window}]`)).toEqual([
      expect.stringMatching(/"pauseDuration" .* no fixed length. Write days, as in P30D, or for minutes/),
      expect.stringMatching(/"delay" .* no fixed length/),
    ]);
  });
});

describe("a compiled flow", () => {
  it.each(["{ team: data, tier: 1 }", "[{ key: team, value: data }, { key: tier, value: 1 }]"])(
    "has the labels %s",
    (labels) => {
      expect(loadValid(`labels: ${labels}\n${LOG_TASK}`).labels).toEqual({ team: "data", tier: "1" });
    },
  );

  it("keeps its variables unrendered", () => {
    expect(loadValid(`variables: { later: "{{ now() }}" }\n${LOG_TASK}`).variables).toEqual({ later: "{{ now() }}" });
  });

  it("gives a trigger the defaults of its type, and tells which filters read the event", () => {
    const [trigger] = loadValid(`${LOG_TASK}
triggers:
  - id: tick
    type: core.trigger.Schedule
    cron: "0 * * * *"
    when: "{{ 1 > 0 }}"
    dedupe: { key: "{{ trigger.date }}", window: forever }
    conditions:
      - type: core.condition.Not
        conditions: [{ type: io.kestra.plugin.core.condition.ExpressionCondition, expression: "{{ trigger.skip }}" }]`).triggers;
    expect(trigger).toMatchObject({ allowConcurrent: false, stateKey: "tick", dedupe: { window: Infinity } });
    expect(trigger.given).toEqual({ cron: "0 * * * *" });
    expect(trigger.filters.map(({ readsEvent }) => readsEvent)).toEqual([false, true]);
    return expect(Promise.resolve(trigger.filters[1].holds(scopeOf({ trigger: { skip: true } })))).resolves.toBe(false);
  });

  it("has an outline of its tasks at every depth", () => {
    const log = (id) => `{ id: ${id}, type: core.log.Log, message: m }`;
    const flow = loadValid(`tasks:
  - { id: pick, type: core.flow.Switch, value: a, cases: { a: [${log("a")}] }, errors: [${log("oops")}] }
  - { id: graph, type: core.flow.Dag, tasks: [{ task: ${log("b")} }, { task: ${log("c")}, dependsOn: [b] }] }
afterExecution: [${log("last")}]`);
    expect(outlineOf(flow)).toMatchObject({
      tasks: [
        { id: "pick", line: 4, branches: { "cases.a": [{ id: "a" }], errors: [{ id: "oops" }] } },
        {
          id: "graph",
          branches: {
            tasks: [
              { id: "b", dependsOn: [] },
              { id: "c", dependsOn: ["b"] },
            ],
          },
        },
      ],
      afterExecution: [{ id: "last", type: "core.log.Log" }],
    });
  });
});
