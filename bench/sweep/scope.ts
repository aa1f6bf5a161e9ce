/** Makes each thing when it is first needed, and disposes of all of them at the end, the newest first. */
export class Scope implements AsyncDisposable {
  private readonly made = new Map<unknown, Promise<unknown>>();
  private readonly owned: Partial<AsyncDisposable>[] = [];

  once<Thing>(make: (scope: this) => Promise<Thing>): Promise<Thing> {
    if (!this.made.has(make))
      this.made.set(
        make,
        make(this).then((thing) => this.own(thing)),
      );
    return this.made.get(make) as Promise<Thing>;
  }

  own<Thing>(thing: Thing): Thing {
    this.owned.unshift(Object(thing));
    return thing;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const thing of this.owned) await thing[Symbol.asyncDispose]?.();
  }
}
