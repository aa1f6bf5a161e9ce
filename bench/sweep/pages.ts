import type { Page } from "playwright-core";
import { launchChromium } from "../../test/support/chromium.ts";
import { addAdministrator, openConsole } from "../support/console.ts";
import { casesOf, type Group, type Trial } from "./case.ts";
import * as have from "./fixtures.ts";
import type { Stage } from "./stage.ts";

/** The values of a page's parameters. Those that its path does not name go in the query. */
type Row = (stage: Stage) => object | Promise<object>;

const nothing: Row = () => ({});
const wide: Row = (stage) => stage.once(have.wideFlow);
const bigRun: Row = async (stage) => ({ id: (await stage.once(have.bigRun)).id });

const ROWS: Record<string, Row> = {
  "/": nothing,
  "/flows": nothing,
  "/flows/new": nothing,
  "/flows/:namespace/:flowId": wide,
  "/flows/:namespace/:flowId/source": wide,
  "/flows/:namespace/:flowId/graph": wide,
  "/flows/:namespace/:flowId/triggers": wide,
  "/flows/:namespace/:flowId/revisions": wide,
  "/flows/:namespace/:flowId/run": wide,
  "/executions": nothing,
  "/executions/:id": bigRun,
  "/executions/:id/logs": async (stage) => ({ id: (await stage.once(have.talkativeRun)).id }),
  "/executions/:id/inputs": bigRun,
  "/executions/:id/outputs": bigRun,
  "/triggers": nothing,
  "/triggers/:namespace/:flowId/:triggerId": have.hook,
  "/windows/:namespace/:flowId/:triggerId": async (stage) => (await stage.once(have.windows)).trigger,
  "/windows": nothing,
  "/events": nothing,
  "/events/:id": async (stage) => ({ id: (await stage.once(have.bigRun)).eventId }),
  "/kv": (stage) => stage.once(have.manyKeys),
  "/users": nothing,
  "/tokens": nothing,
  "/changes": nothing,
  "/account": nothing,
};

const IS_SHOWN = `document.querySelector("h1") && !document.querySelector('[aria-label="Loading"]')`;
const IS_PAINTED = "new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))";

async function signedInPage(stage: Stage): Promise<Page> {
  await addAdministrator(stage.service);
  const page = await openConsole(await stage.run.once(launchChromium), stage.service);
  // The console's own files are in the cache from here on, as for anyone who has been there before.
  await show(page, "/");
  return page;
}

async function show(page: Page, url: string): Promise<void> {
  await page.goto(url, { waitUntil: "commit" });
  await page.locator("h1").first().waitFor({ state: "attached" });
  while (!(await page.evaluate(`${IS_PAINTED}.then(() => ${IS_SHOWN})`)));
}

/** A fresh load, until it is painted with nothing left loading. The baseline is the same markup as a static file. */
async function pageTrial(stage: Stage, row: Row, pattern: string): Promise<Trial> {
  const page = await stage.once(signedInPage);
  const values = new Map(Object.entries(await row(stage)));
  const path = pattern.replace(/:(\w+)/g, (_match, name) => values.get(name));
  const query = new URLSearchParams([...values].filter(([name]) => !pattern.includes(`:${name}`)));
  let copy = "";
  return {
    run: () => show(page, `${path}?${query}`),
    async tidy() {
      const [complaint] = await page.locator("[role=alert]").allInnerTexts();
      if (complaint) throw new Error(complaint);
      copy = stage.bare.serve(await page.locator("body").innerHTML(), "text/html");
    },
    bare: () => show(page, copy),
  };
}

export const pages: Group = { name: "pages", rounds: 1, cases: casesOf(ROWS, pageTrial) };
