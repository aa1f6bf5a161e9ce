/** How long a task has to wind up after it is aborted, before the runner goes on without it. */
const GRACE_MS = 30_000;

/** An AbortController that costs next to nothing until someone asks for its signal. */
export class Abort {
  reason: Error | undefined;
  private controller: AbortController | undefined;
  private listeners: ((reason: Error) => void)[] | undefined;

  get signal(): AbortSignal {
    this.controller ??= new AbortController();
    if (this.reason) this.controller.abort(this.reason);
    return this.controller.signal;
  }

  listen(listener: (reason: Error) => void): void {
    if (this.reason) listener(this.reason);
    else if (this.listeners) this.listeners.push(listener);
    else this.listeners = [listener];
  }

  abort(reason: Error): void {
    if (this.reason) return;
    this.reason = reason;
    this.controller?.abort(reason);
    for (const listener of this.listeners ?? []) listener(reason);
  }

  /** Settles as `work` does, unless that ignores an abort for too long. */
  guard<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      work.then(resolve, reject);
      this.listen((reason) => setTimeout(reject, GRACE_MS, reason).unref());
    });
  }
}
