import { onTestFinished } from "vitest";
import type { Settings } from "../../src/app/settings.ts";
import { shared } from "./run/shared.ts";
import { scratchFolder } from "./scratch.ts";
import { lacks } from "./servers/lacks.ts";
import { freshDatabase } from "./servers/postgres.ts";

export interface TestStore {
  name: string;
  /** Settings that point at a new, empty store of this kind. */
  create(): Promise<Partial<Settings>>;
}

export const sqlite: TestStore = { name: "SQLite", create: async () => ({}) };

export const postgres = {
  name: "PostgreSQL",
  async create() {
    const database = await freshDatabase(await shared("postgres"));
    onTestFinished(() => database[Symbol.asyncDispose]());
    return { database: database.url, storage: scratchFolder() };
  },
} satisfies TestStore;

const onlySqlite = process.env.TRIPLINE_TEST_STORES === "sqlite" || (await lacks("postgres"));

/** For `describe.each`: every test of behaviour that touches the store runs on each. */
export const stores: TestStore[] = onlySqlite ? [sqlite] : [sqlite, postgres];
