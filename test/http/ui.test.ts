import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { startServed } from "../support/http.ts";

async function startWithPages() {
  const served = await startServed();
  const folder = join(served.settings.data, "ui");
  await mkdir(join(folder, "assets"), { recursive: true });
  await writeFile(join(folder, "index.html"), '<meta nonce="__CSP_NONCE__">');
  await writeFile(join(folder, "assets", "app-1a2b.js"), "start()");
  return served;
}

describe("the web UI's files", () => {
  it("give the page for every view's URL, under a policy that allows only our own scripts", async () => {
    await using served = await startWithPages();

    for (const path of ["", "index.html", "flows/company.team/orders.v2"]) {
      const { text, headers } = await served.api.ask(`GET //${path}`, { token: null });
      const policy = headers.get("content-security-policy");
      expect(policy).toMatch(/default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
      expect(policy).toContain(`'nonce-${/nonce="(.{24})"/.exec(text)?.[1]}'`);
    }
  });

  it("give an asset to keep, and 404 for a missing one or an unknown API", async () => {
    await using served = await startWithPages();

    const { text, headers } = await served.api.ask("GET //assets/app-1a2b.js");

    expect([text, headers.get("content-type"), headers.get("cache-control")]).toEqual([
      "start()",
      expect.stringContaining("javascript"),
      expect.stringContaining("immutable"),
    ]);
    expect((await served.api.ask("GET //assets/gone.js")).status).toBe(404);
    expect((await served.api.ask("GET //api/v2/flows")).body.code).toBe("route.not-found");
  });

  it.each(["..%2fprivate", "%2e%2e%2fprivate", "assets/..%2f..%2fprivate", "..%5cprivate", "%00", "%zz"])(
    "never reach outside their folder by %s",
    async (path) => {
      await using served = await startWithPages();
      await writeFile(join(served.settings.data, "private"), "kept in");

      const { status, text } = await served.api.ask(`GET //${path}`);

      expect(status).toBeLessThan(500);
      expect(text).not.toContain("kept in");
    },
  );
});
