import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import type { Source } from "./sources/source.ts";

export const NAMESPACE = "faults";

/** Outlasts any fault, so an execution that fails is the service's doing. */
export const RETRY = { type: "constant", interval: "PT0.5S", maxAttempts: 1000 };

/** The flow of each source: it calls the sink twice, and tells the second call what the first was answered. */
export class FlowFolder {
  private editions = 0;

  constructor(
    private readonly folder: string,
    private readonly sinkUrl: string,
  ) {
    mkdirSync(folder);
  }

  /** Each time as a new edition, whose number is in the tasks' own text. */
  write({ name, flow }: Source): void {
    const { trigger, event, text, isBrief = "false", between = [], lastText = text, concurrency } = flow;
    const edition = ++this.editions;
    const call = (task: string, query: string, field: string) => ({
      id: task,
      type: "core.http.Request",
      method: "POST",
      uri: `${this.sinkUrl}/${query}`,
      body: `{"source": "${name}", "event": "${event}", "task": "${task}", "node": "{{ envs.node }}",
        "execution": "{{ execution.id }}", "taskRun": "{{ taskrun.id }}",
        "revision": {{ flow.revision }}, "edition": ${edition}, ${field}}`,
      retry: RETRY,
    });
    // The event's text goes once into a JSON string and once into a URL.
    const first = { ...call("first", "", `"text": "${text}"`), runIf: `{{ not ${isBrief} }}` };
    const last = call("last", `?text=${lastText}`, '"receipt": {{ outputs.first.body ?? null }}');
    const source = stringify({
      id: name,
      namespace: NAMESPACE,
      description: `Edition ${edition}`,
      concurrency,
      triggers: [{ id: "source", ...trigger }],
      tasks: [first, ...between, last],
    });
    this.save(name, source);
  }

  spoil({ name }: Source): void {
    this.save(name, `id: ${name}\nnamespace: ${NAMESPACE}\ntasks: [{`);
  }

  private save(name: string, source: string): void {
    const file = join(this.folder, `${name}.yaml`);
    writeFileSync(`${file}.tmp`, source);
    renameSync(`${file}.tmp`, file);
  }
}

export function editionOf(source: string): number {
  return Number(/Edition (\d+)/.exec(source)?.[1]);
}
