import type { Page, Request } from "playwright-core";
import { launchChromium } from "../../test/support/chromium.ts";
import { addAdministrator, openConsole } from "../support/console.ts";
import { casesOf, type Group, type Trial } from "./case.ts";
import * as have from "./fixtures.ts";
import type { Stage } from "./stage.ts";

/** The values of a page's parameters. Those that its path does not name go in the query. */
type Row = (stage: Stage) => object | Promise<object>;

const nothing: Row = () => ({});
const freshLoad: Row = () => ({});
const wide: Row = (stage) => stage.once(have.wideFlow);
const bigRun: Row = async (stage) => ({ id: (await stage.once(have.bigRun)).id });

const ROWS: Record<string, Row> = {
  "/": nothing,
  "/, a fresh load": freshLoad,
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

const IS_SHOWN = `new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))).then(() =>
  document.querySelector("h1") &&
  !document.querySelector('[aria-label="Loading"]') &&
  !document.querySelector(".log-empty")?.textContent.startsWith("Waiting"))`;

/** A tab that knows how many of its requests are under way. */
class Tab {
  private readonly underWay = new Set<Request>();

  constructor(readonly page: Page) {
    page.on("request", (request) => this.underWay.add(request));
    page.on("requestfinished", (request) => this.underWay.delete(request));
    page.on("requestfailed", (request) => this.underWay.delete(request));
  }

  async load(url: string): Promise<void> {
    this.underWay.clear();
    await this.page.goto(url);
    await this.painted();
  }

  /** As a link in the console does. */
  async follow(path: string): Promise<void> {
    await this.page.evaluate(`history.pushState(null, "", ${JSON.stringify(path)})`);
    await this.painted();
  }

  async showMarkup(url: string): Promise<void> {
    await this.page.evaluate(`fetch("${url}").then(async (got) => { document.body.innerHTML = await got.text() })`);
    await this.painted();
  }

  /** Until a frame is painted before which nothing was left to load. */
  private async painted(): Promise<void> {
    for (let isDone = false; !isDone;) {
      const wasQuiet = this.underWay.size === 0;
      isDone = Boolean(await this.page.evaluate(IS_SHOWN)) && wasQuiet && this.underWay.size === 0;
    }
  }
}

async function consoleTab(stage: Stage): Promise<Tab> {
  await addAdministrator(stage.service);
  const page = await openConsole(await stage.run.once(launchChromium), stage.service);
  stage.own(page.context());
  const tab = new Tab(page);
  await tab.load("/nowhere");
  return tab;
}

async function bareTab({ run, bare }: Stage): Promise<Tab> {
  const tab = new Tab(await (await run.once(launchChromium)).newPage());
  await tab.load(bare.serve("<h1>Empty</h1>", "text/html"));
  return tab;
}

/** From following a link until the page is painted. The baseline fetches and paints the markup that came of it. */
async function pageTrial(stage: Stage, row: Row, pattern: string): Promise<Trial> {
  const [tab, other] = [await stage.once(consoleTab), await stage.once(bareTab)];
  const values = new Map(Object.entries(await row(stage)));
  const path = pattern.replace(/:(\w+)/g, (_match, name) => values.get(name));
  const query = new URLSearchParams([...values].filter(([name]) => !pattern.includes(`:${name}`)));
  let copy = "";
  return {
    run: () => (row === freshLoad ? tab.load(path) : tab.follow(`${path}?${query}`)),
    async tidy() {
      const [complaint] = await tab.page.locator("[role=alert]").allInnerTexts();
      if (complaint) throw new Error(complaint);
      copy = stage.bare.serve(await tab.page.locator("body").innerHTML(), "text/html");
      // Or its polling would count against the next case.
      await tab.follow("/nowhere");
    },
    bare: () => other.showMarkup(copy),
  };
}

export const pages: Group = { name: "pages", rounds: 1, cases: casesOf(ROWS, pageTrial) };
