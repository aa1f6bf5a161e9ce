import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { shellWords } from "../../model/shell-words.ts";
import type { ShellText } from "../../model/template.ts";
import type { Deferred } from "../../plugin/fields.ts";
import type { TaskContext } from "../../plugin/task.ts";
import { OWN_PREFIX } from "./folder/collect.ts";
import { Localizer } from "./folder/localize.ts";
import type { Stage } from "./folder/stage.ts";
import type { Job } from "./job.ts";
import { checkVariable, type Environment, MAX_STRING_BYTES } from "./process/environment.ts";
import type { ScriptConfig } from "./script-fields.ts";

const DEFAULT_INTERPRETER = "/bin/sh -c";

/** Gathers a script's shell source and variables, in the order in which they are added. */
export class JobBuilder {
  readonly mounts: string[] = [];
  private readonly env: Environment = {};
  private readonly lines: string[] = [];
  private readonly localizer: Localizer;

  constructor(
    readonly id: string,
    private readonly stage: Stage & { context: TaskContext<ScriptConfig> },
    /** Undefined for a local process. */
    readonly image: string | undefined,
  ) {
    this.localizer = new Localizer(stage, OWN_PREFIX + id);
    if (stage.context.config.failFast) this.lines.push("set -e");
  }

  get folder(): string {
    return this.stage.folder;
  }

  get source(): string {
    return this.lines.join("\n");
  }

  async render<T>(field: Deferred<T>): Promise<T> {
    return field({ workingDir: this.folder }, this.stage.given.addText);
  }

  addLine(line: string): void {
    this.lines.push(line);
  }

  /** Variables that the author's own `env` overrides. */
  addDefaults(variables: Environment = {}): void {
    for (const [name, value] of Object.entries(variables)) this.env[name] ??= value;
  }

  async addVariables(variables: Environment): Promise<void> {
    for (const [name, value] of Object.entries(variables)) {
      checkVariable(name, value);
      this.env[name] = await this.localizer.localize(value);
    }
  }

  /** The author's `beforeCommands`, then `main`. */
  async addCommands(main?: Deferred<ShellText>): Promise<void> {
    for (const field of [this.stage.context.config.beforeCommands, main]) {
      if (!field) continue;
      const { source, variables } = await this.render(field);
      await this.addVariables(variables);
      this.lines.push(await this.localizer.localize(source));
    }
  }

  /** The author's `beforeCommands`, then a program. It lies among the input files, so that it can import them. */
  async addProgram(command: string, extension: string, source: string): Promise<void> {
    await this.addCommands();
    this.lines.push(`${command} ${await this.save(extension, await this.localizer.localize(source))}`);
  }

  async build(): Promise<Job> {
    const { interpreter } = this.stage.context.config;
    const { id, env, folder, mounts, source } = this;
    const fitsAnArgument = Buffer.byteLength(source) < MAX_STRING_BYTES / 2;
    return {
      id,
      interpreter: interpreter?.join(" ") === DEFAULT_INTERPRETER ? undefined : interpreter,
      source: fitsAnArgument ? source : `. ${await this.save(".sh", source)}`,
      env,
      folder,
      mounts,
    };
  }

  /** Gives the file's path as a shell word. */
  private async save(extension: string, content: string): Promise<string> {
    const path = join(this.folder, OWN_PREFIX + this.id + extension);
    await writeFile(path, content);
    return shellWords(path);
  }
}
