import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import type { AxeResults } from "axe-core";
import type { Browser, Locator, Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import type { TestApi } from "../support/http.ts";

export const PASSWORD = "a long enough password";

const axeSource = readFile(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** A page that fails the test on an uncaught error, a breach of the CSP or a request to another origin. */
export async function openPage(browser: Browser, api: TestApi) {
  const page = await browser.newPage({ baseURL: api.url, viewport: { width: 1360, height: 900 } });
  page.setDefaultTimeout(45_000);
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(api.url) || faults.push(request.url()));
  onTestFinished(async () => {
    await page.context().close();
    expect(faults).toEqual([]);
  });
  return page;
}

/** Adds a user with this role, who signs in at `path`. */
export async function openAs(browser: Browser, api: TestApi, role: string, path: string) {
  await api.ok("POST /users", { json: { name: role, password: PASSWORD, role } });
  const page = await openPage(browser, api);
  await page.goto(path);
  await fill(page, { Name: role, Password: PASSWORD });
  await press(page, "Sign in");
  await page.getByRole("navigation", { name: "Sections" }).waitFor();
  return page;
}

export const press = (within: Page | Locator, name: string) =>
  within.getByRole("button", { name, exact: true }).click();
export const follow = (page: Page, name: string) => page.getByRole("link", { name, exact: true }).first().click();
export const see = (within: Page | Locator, text: string | RegExp) => within.getByText(text).first().waitFor();
export const seeState = (page: Page, state: string) => see(page.locator(".page-head"), state);

export async function fill(within: Page | Locator, values: Record<string, string>) {
  for (const [label, value] of Object.entries(values)) await within.getByLabel(label, { exact: true }).fill(value);
}

export async function writeSource(page: Page, source: string) {
  await page.getByLabel("Flow source").click();
  await page.keyboard.press("ControlOrMeta+a");
  // Typing over a selection has Chromium itself write a style attribute, which the CSP would report.
  await page.keyboard.press("Delete");
  await page.keyboard.insertText(source);
}

/** What axe finds on the page as it is, in light and in dark. */
export async function accessibilityFaults(page: Page) {
  await expect.poll(() => page.getByRole("progressbar", { name: "Loading" }).count()).toBe(0);
  if (await page.evaluate("typeof axe === 'undefined'")) await page.evaluate(await axeSource);
  // Only the colours differ between the two.
  const runs = { light: {}, dark: { runOnly: ["color-contrast", "link-in-text-block"] } };
  const faults: string[] = [];
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    const options = JSON.stringify({ ...runs[colorScheme], resultTypes: ["violations"] });
    const { violations } = await page.evaluate<AxeResults>(`axe.run(${options})`);
    for (const { id, nodes } of violations) faults.push(`${page.url()} ${colorScheme} ${id}: ${nodes[0]?.html}`);
  }
  return faults;
}
