import type { Settings } from "../../src/app/settings.ts";

export interface TestStore {
  name: string;
  /** Settings that point at a new, empty store of this kind. */
  create(): Promise<Partial<Settings>>;
}

const sqlite: TestStore = { name: "SQLite", create: async () => ({}) };

/** For `describe.each`: every test of behaviour that touches the store runs on each. */
export const stores: TestStore[] = [sqlite];
