import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "yaml";
import { createCatalogue } from "../../src/app/catalogue/index.ts";
import { type AdfOptions, importAdf } from "../../src/importers/adf/import.ts";
import { type CrontabOptions, importCrontab } from "../../src/importers/crontab/import.ts";
import type { ImportReport } from "../../src/importers/write-flows.ts";
import { scratchFolder } from "../support/scratch.ts";

export const catalogue = createCatalogue();
export const CUT_OVER = "2030-01-01T08:30:00Z";

/** Anything but text or bytes is written as JSON. */
export function folderWith(files: Record<string, unknown>) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    const isRaw = typeof content === "string" || Buffer.isBuffer(content);
    writeFileSync(join(folder, name), isRaw ? content : JSON.stringify(content, null, 2));
  }
  return folder;
}

function readBack(report: ImportReport) {
  const sources = Object.fromEntries(report.flows.map(({ id, file }) => [id, readFileSync(file, "utf8")]));
  const said = (severity: string) => report.problems.filter((problem) => problem.severity === severity);
  const written: Record<string, any> = Object.fromEntries(
    Object.entries(sources).map(([id, source]) => [id, parse(source)]),
  );
  return { ...report, sources, written, errors: said("error"), warnings: said("warning").map(({ code }) => code) };
}

export function adf(files: Record<string, unknown>, options: Partial<AdfOptions> = {}) {
  const defaults = { catalogue, out: scratchFolder(), namespace: "test", cutOver: Date.parse(CUT_OVER) };
  return readBack(importAdf([folderWith(files)], { ...defaults, ...options }));
}

export function crontab(files: string | Record<string, string>, options: Partial<CrontabOptions> = {}) {
  const folder = folderWith(typeof files === "string" ? { jobs: files } : files);
  const defaults = { catalogue, out: scratchFolder(), namespace: "test", timezone: "UTC" };
  return readBack(importCrontab([folder], { ...defaults, ...options }));
}

export const pipeline = (referenceName: string, parameters?: object) => ({
  pipelineReference: { type: "PipelineReference", referenceName },
  parameters,
});

export function trigger(name: string, type: string, typeProperties: object, more: object = {}) {
  const target = type === "TumblingWindowTrigger" ? { pipeline: pipeline("load") } : { pipelines: [pipeline("load")] };
  return { name, properties: { type, runtimeState: "Started", ...target, typeProperties, ...more } };
}

export function schedule(name: string, recurrence: object = {}, more: object = {}) {
  const daily = { frequency: "Day", interval: 1, startTime: "2029-01-01T09:00:00Z", timeZone: "UTC" };
  return trigger(name, "ScheduleTrigger", { recurrence: { ...daily, ...recurrence } }, more);
}

export function tumbling(name: string, keys: object = {}, more: object = {}) {
  const hourly = { frequency: "Hour", interval: 1, startTime: "2029-01-01T00:00:00Z", maxConcurrency: 5 };
  return trigger(name, "TumblingWindowTrigger", { ...hourly, ...keys }, more);
}
