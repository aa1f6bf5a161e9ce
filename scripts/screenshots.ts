// Shoots every view of the console in light, dark and phone width: `npx tsx scripts/screenshots.ts OUT_DIR`.
import { join } from "node:path";
import type { BrowserContextOptions } from "playwright-core";
import { ask, openConsole } from "../bench/support/console.ts";
import { launchChromium } from "../test/support/chromium.ts";
import { seededService } from "./screenshots/seed.ts";

const LOOKS: Record<string, BrowserContextOptions> = {
  light: { colorScheme: "light" },
  dark: { colorScheme: "dark" },
  phone: { viewport: { width: 390, height: 844 }, isMobile: true },
};
/** Long enough for the editor's first check. */
const SETTLE_MS = 600;

const [outDir] = process.argv.slice(2);
if (!outDir) throw new Error("Name the folder for the pictures.");

const seeded = await seededService();
await using service = seeded.service;
await using browser = await launchChromium();

const { eventId } = await ask<{ eventId: string }>(service, `GET /executions/${seeded.failed}`);
const twoDaysAgo = new Date(Date.now() - 2 * 86_400_000).toISOString().slice(0, 10);
const views = {
  overview: "/",
  flows: "/flows",
  gallery: "/flows/new",
  flow: "/flows/shop/fulfil_order",
  source: "/flows/shop/fulfil_order/source",
  graph: "/flows/warehouse/daily_report/graph",
  revisions: "/flows/shop/fulfil_order/revisions",
  run: "/flows/shop/fulfil_order/run",
  executions: "/executions",
  execution: `/executions/${seeded.retried}`,
  failure: `/executions/${seeded.failed}`,
  outputs: `/executions/${seeded.retried}/outputs`,
  triggers: "/triggers",
  webhook: "/triggers/shop/fulfil_order/order_placed",
  schedule: "/triggers/shop/sync_prices/nightly",
  windows: "/windows",
  grid: `/windows/warehouse/load_clicks/hourly?at=${twoDaysAgo}T14:00Z`,
  waiting: `/windows/warehouse/daily_report/daily?at=${twoDaysAgo}T00:00Z`,
  events: "/events?why=/mnt/sftp/invoices/march.pdf",
  event: `/events/${eventId}`,
  kv: "/kv",
  users: "/users",
  tokens: "/tokens",
  changes: "/changes",
  account: "/account",
  setup: "/setup#code",
};

for (const [look, options] of Object.entries(LOOKS)) {
  const page = await openConsole(browser, service, { ...options, locale: "en-GB" });
  page.on("pageerror", (error) => console.error(page.url(), error));
  for (const [name, path] of Object.entries(views)) {
    await page.goto(path);
    await page.locator("h1").waitFor();
    await page.waitForTimeout(SETTLE_MS);
    await page.screenshot({ path: join(outDir, `${name}-${look}.png`) });
  }
  await page.close();
}
