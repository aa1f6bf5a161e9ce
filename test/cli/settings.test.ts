import { describe, expect, it } from "vitest";
import { readSettings } from "../../src/app/read-settings.ts";
import { SETTINGS, settingFlags, variableOf } from "../../src/app/setting-flags.ts";
import { DEFAULT_SETTINGS } from "../../src/app/settings.ts";

describe("settings", () => {
  it("come from a flag, else the environment, else the default", () => {
    const env = {
      TRIPLINE_PORT: "9000",
      TRIPLINE_MAX_JSON_DEPTH: " 7\r",
      TRIPLINE_HOST: "",
      TRIPLINE_PASS_ENV: "A, B",
    };

    expect(readSettings({ port: "0" }, env)).toEqual({
      ...DEFAULT_SETTINGS,
      port: 0,
      maxJsonDepth: 7,
      passEnv: ["A", "B"],
    });
  });

  it("pass over the port variable that Kubernetes injects", () => {
    expect(readSettings({}, { TRIPLINE_PORT: "tcp://10.0.0.1:8080" }).port).toBe(8080);
  });

  it("read the defaults that --help shows as those defaults", () => {
    const shown = Object.entries(settingFlags()).map(([name, { description }]) => [
      variableOf(name),
      /\(default: (.*)\)$/.exec(description)?.[1],
    ]);

    expect(readSettings({}, Object.fromEntries(shown))).toEqual(DEFAULT_SETTINGS);
    expect(Object.keys(SETTINGS).sort()).toEqual(Object.keys(DEFAULT_SETTINGS).sort());
  });

  it.each([
    ["90d", 90 * 86_400_000],
    ["p90d", 90 * 86_400_000],
    ["1h30m", 5_400_000],
    ["2 Weeks", 1_209_600_000],
    ["1.5s", 1500],
    ["250ms", 250],
  ])("read the duration %s", (retention, expected) => {
    expect(readSettings({ retention }, {}).retention).toBe(expected);
  });

  it.each([
    ["5MiB", 5 * 2 ** 20],
    ["5 mb", 5e6],
    ["512Ki", 2 ** 19],
    ["1.5G", 1.5e9],
    ["1000", 1000],
  ])("read the size %s", (maxBodySize, expected) => {
    expect(readSettings({ maxBodySize }, {}).maxBodySize).toBe(expected);
  });

  it.each([
    ["retention", "30"],
    ["retention", "6 months"],
    ["retention", "6M"],
    ["retention", "6m"],
    ["retention", "0"],
    ["retention", "P-1D"],
    ["workers", "0"],
    ["workers", "1e3"],
    ["port", "65536"],
    ["port", "tcp://x"],
    ["maxBodySize", "5 TB"],
    ["taskRunner", "docker"],
    ["publicUrl", "https://a.example/tripline"],
  ])("refuse %s=%s with what to give", (name, text) => {
    expect(() => readSettings({ [name]: text }, {})).toThrow(/^--[a-z-]+ cannot be ".*"\. Give /);
  });

  it("name the variable when the bad value came from one", () => {
    expect(() => readSettings({}, { TRIPLINE_WORKERS: "many" })).toThrow('TRIPLINE_WORKERS cannot be "many"');
  });
});
