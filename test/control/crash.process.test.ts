import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { spawnServe } from "../support/cli.ts";
import { startHttpServer } from "../support/http-server.ts";
import { scratchFolder } from "../support/scratch.ts";
import { stores } from "../support/stores.ts";

const THEN = "then";

/** Each wraps the same three tasks. The service is killed while the second of them is in flight. */
const WRAPPERS: Record<string, (tasks: object[]) => object> = {
  Sequential: (tasks) => ({ tasks }),
  AllowFailure: (tasks) => ({ tasks }),
  WorkingDirectory: (tasks) => ({ tasks }),
  Parallel: (tasks) => ({ tasks, concurrent: 1 }),
  Dag: (tasks) => ({ tasks: tasks.map((task) => ({ task })), concurrent: 1 }),
  // These would decide otherwise if they were asked again.
  If: (tasks) => ({ condition: "{{ envs.life == 'first' }}", [THEN]: tasks }),
  Switch: (tasks) => ({ value: "{{ envs.life }}", cases: { first: tasks } }),
  ForEach: (tasks) => ({ values: "{{ envs.life == 'first' ? ['only'] : [] }}", tasks }),
  Loop: (tasks) => ({ values: "{{ envs.life == 'first' ? ['only'] : [] }}", tasks }),
  LoopUntil: (tasks) => ({ condition: "true", tasks }),
  Pause: (tasks) => ({ pauseDuration: "PT0.01S", tasks }),
};
const CALLERS: Record<string, object> = { Subflow: {}, ForEachItem: { items: "{{ outputs.file.uri }}" } };
const NAMES = [...Object.keys(WRAPPERS), ...Object.keys(CALLERS)];

function flowsCalling(url: string) {
  const requests = (name: string) =>
    ["before", "during", "after"].map((id) => ({ id, type: "core.http.Request", uri: `${url}/${name}/${id}` }));
  const control = (name: string, keys: object) => ({ id: "control", type: `core.flow.${name}`, ...keys });
  const file = { id: "file", type: "core.storage.Write", content: "one line" };
  return [
    ...Object.entries(WRAPPERS).map(([name, wrap]) => ({ id: name, tasks: [control(name, wrap(requests(name)))] })),
    ...Object.entries(CALLERS).flatMap(([name, keys]) => [
      { id: name, tasks: [file, control(name, { namespace: "test", flowId: `${name}-child`, ...keys })] },
      { id: `${name}-child`, tasks: requests(name) },
    ]),
  ];
}

describe.each(stores)("control flow on $name", (store) => {
  it("goes on after kill -9 from the task that was in flight, and repeats no other", async () => {
    let holding = true;
    const sink = await startHttpServer((response, { url }) => (holding && url.endsWith("during")) || response.end());
    const cwd = scratchFolder();
    await mkdir(join(cwd, "flows"));
    for (const flow of flowsCalling(sink.url)) {
      await writeFile(join(cwd, "flows", `${flow.id}.yaml`), stringify({ namespace: "test", ...flow }));
    }
    const { database, storage } = await store.create();
    const settings = {
      TRIPLINE_DATABASE: database,
      TRIPLINE_STORAGE: storage,
      TRIPLINE_TOKEN: "a-token-for-both-lives-0123",
    };
    const serve = (life: string) => spawnServe([], { cwd, env: { ...settings, ENV_LIFE: life } });
    const steps = (name: string) => sink.requests.flatMap(({ url }) => url.split(`/${name}/`).slice(1));

    const first = await serve("first");
    const started = await Promise.all(NAMES.map((name) => first.api.ok(`POST /executions/test/${name}`)));
    await expect.poll(() => sink.requests.length).toBe(2 * NAMES.length);
    await first.stop("SIGKILL");
    holding = false;
    const second = await serve("second");

    for (const [index, name] of NAMES.entries()) {
      const state = async () => (await second.api.ok(`GET /executions/${started[index].id}`)).state.current;
      await expect.poll(state, { message: name }).toBe("SUCCESS");
      expect(steps(name), name).toEqual(["before", "during", "during", "after"]);
    }
  });
});
