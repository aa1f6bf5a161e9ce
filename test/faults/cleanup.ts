/** Disposes of what it was given, last first. Node 20 has no AsyncDisposableStack. */
export class Cleanup {
  private readonly things: AsyncDisposable[] = [];

  use<Thing extends AsyncDisposable>(thing: Thing): Thing {
    this.things.unshift(thing);
    return thing;
  }

  defer(dispose: () => unknown): void {
    this.use({ [Symbol.asyncDispose]: async () => void (await dispose()) });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const thing of this.things.splice(0)) await thing[Symbol.asyncDispose]();
  }
}
