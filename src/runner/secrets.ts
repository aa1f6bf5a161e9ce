import { openSecrets } from "../flow/inputs/secrets.ts";
import { createMasker, type Masker } from "../model/masking.ts";
import type { Vault } from "../model/template.ts";
import type { Data } from "../model/value.ts";
import { holdsTaskData, STOP_KEY, sealedSecretsIn, secretKey } from "../store/journal-keys.ts";
import { openEntry, sealEntry } from "../store/sealed-entries.ts";
import type { Execution } from "./execution.ts";

/** Keeps the service's secrets, and those that only this execution has, out of its log and its stored journal. */
export class Secrets implements Masker {
  readonly vault: Vault;
  /** Apart from the service's masker, where they would pile up. */
  private own: ReturnType<typeof createMasker> | undefined;
  private readonly learned = new Set<string>();
  private openInputs: Data | undefined;

  constructor(private readonly execution: Execution) {
    this.vault = execution.parts.surroundings.vault(execution.flow.key);
  }

  /** With the SECRET ones decrypted. */
  get inputs(): Data | undefined {
    const { particulars, flow } = this.execution;
    const keys = { vault: this.vault, hide: (secret: string) => this.hide(secret) };
    this.openInputs ??= particulars.inputs && openSecrets(particulars.inputs, flow.secrets.inputs, keys);
    return this.openInputs;
  }

  mask(text: string): string {
    return this.execution.parts.surroundings.mask(this.maskOwn(text));
  }

  /** Hides the SECRET values alone. Those of `secret()` are no more this flow's than any other's. */
  maskOwn(text: string): string {
    try {
      // Opening them hides them. After a resume they can turn up in an output before any template reads them.
      if (!this.openInputs && this.execution.flow.secrets.inputs.length > 0) void this.inputs;
    } catch {
      // The task that reads them says why they cannot be opened.
    }
    return this.own ? this.own.mask(text) : text;
  }

  /** The journal keeps it, since a replay skips the task that was given it. */
  learn(secret: string): void {
    if (this.learned.has(secret)) return;
    this.execution.journal.put(secretKey(this.learned.size), this.vault.seal(secret));
    this.learned.add(secret);
    this.hide(secret);
  }

  /** Tasks made these SECRET outputs before anything said that they were secret, so their entries are stored again. */
  async sealSourcesOf(outputs: Data): Promise<void> {
    const { flow, functions, journal, waits } = this.execution;
    openSecrets(outputs, flow.secrets.outputs, functions);
    for (const [key, entry] of journal.entries) if (this.seal(key, entry) !== entry) journal.put(key, entry);
    await waits.busy(journal.save());
  }

  seal(key: string, entry: unknown): unknown {
    return holdsTaskData(key) ? sealEntry(entry as Data, this, this.vault) : entry;
  }

  /** Opens a journal that was just loaded. With another key it throws, and the execution waits for the right one. */
  restore(): void {
    const { entries } = this.execution.journal;
    try {
      for (const sealed of sealedSecretsIn((key) => entries.get(key))) {
        const secret = this.vault.open(sealed);
        this.learned.add(secret);
        this.hide(secret);
      }
      for (const [key, entry] of entries) if (holdsTaskData(key)) openEntry(entry as object, this.vault);
    } catch (error) {
      if (!entries.has(STOP_KEY)) throw error;
    }
  }

  private hide(secret: string): void {
    this.own ??= createMasker();
    this.own.remember(secret);
  }
}
