import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { scratchFolder } from "../support/scratch.ts";
import { startService, stores } from "../support/service.ts";

describe.each(stores)("a service on $name", (store) => {
  it("refuses the storage of another store, until that one's marker is deleted", async () => {
    const settings = { storage: scratchFolder() };
    await using first = await startService({ store, settings });
    await first.restart();

    await expect(startService({ store, settings })).rejects.toMatchObject({ code: "storage.in-use" });

    await first.stop();
    await rm(join(settings.storage, "tripline.txt"));
    await using second = await startService({ store, settings });
    expect(second.service.running).toBe(true);
  });

  it("refuses a storage that is not mounted, until an empty marker says that its files are gone", async () => {
    await using service = await startService({ store, settings: { storage: scratchFolder() } });
    service.settings.storage = scratchFolder();

    await expect(service.restart()).rejects.toMatchObject({ code: "storage.not-ours" });

    await writeFile(join(service.settings.storage, "tripline.txt"), "");
    await service.start();
    expect(service.service.running).toBe(true);
  });
});

describe.each(stores.filter(({ name }) => name === "PostgreSQL"))("a new token on $name", (store) => {
  it("is refused only once the old one has encrypted something, and until that is given as the key", async () => {
    const env: Record<string, string> = {};
    await using service = await startService({ store, env, settings: { token: "first" } });
    await service.deploy({ inputs: [{ id: "password", type: "SECRET" }] });
    service.settings.token = "second";
    await service.restart();
    const { inputs } = await service.run({ password: "correct horse" });

    service.settings.token = "third";
    await expect(service.restart()).rejects.toMatchObject({ code: "secret.other-key" });

    env.TRIPLINE_ENCRYPTION_KEY = "second";
    await service.start();
    expect(service.service.surroundings.vault("test/flow").open(inputs.password)).toBe("correct horse");
  });
});
