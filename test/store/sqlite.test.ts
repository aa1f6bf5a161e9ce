import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { describe, expect, it } from "vitest";
import { FORMAT_VERSION } from "../../src/store/schema.ts";
import { startService } from "../support/service.ts";

describe("the SQLite store", () => {
  it("refuses a second service on the same data folder, and leaves the first working", async () => {
    await using first = await startService();
    await first.deploy({});

    await expect(startService({ settings: { data: first.settings.data } })).rejects.toMatchObject({
      code: "store.in-use",
    });
    expect((await first.run()).state).toBe("SUCCESS");
  });

  it("refuses a format newer than it knows, and says what to do", async () => {
    await using service = await startService();
    await service.stop();
    const database = new Sqlite(join(service.settings.data, "tripline.db"));
    database.pragma(`user_version = ${FORMAT_VERSION + 1}`);
    database.close();

    await expect(service.start()).rejects.toThrow(/in format 2.*Upgrade Tripline/);
  });
});
