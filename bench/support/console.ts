import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import type { BenchService } from "./service.ts";

const ACCOUNT = { name: "admin", password: "only-for-this-run" };

/** Calls a route with JSON or text, and gives the answer. Throws on a refusal. */
export async function ask<Answer>(service: BenchService, route: string, body?: object | string): Promise<Answer> {
  const [method, path = ""] = route.split(" ");
  const response = await service.api(path, { method, body: typeof body === "object" ? JSON.stringify(body) : body });
  const text = await response.text();
  if (!response.ok) throw new Error(`${route}: ${text}`);
  return text ? JSON.parse(text) : (undefined as Answer);
}

export async function addAdministrator(service: BenchService): Promise<void> {
  await ask(service, "POST /users", { ...ACCOUNT, role: "admin" });
}

/** A page on which the administrator is signed in. */
export async function openConsole(
  browser: Browser,
  service: BenchService,
  options?: BrowserContextOptions,
): Promise<Page> {
  const page = await browser.newPage({ baseURL: service.url, viewport: { width: 1440, height: 900 }, ...options });
  await page.request.post("/api/v1/session", {
    data: ACCOUNT,
    headers: { origin: service.url },
    failOnStatusCode: true,
  });
  return page;
}
