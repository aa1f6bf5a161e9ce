import { defineConfig } from "vitest/config";
import { builtSqliteThread } from "./test/support/run/builds.ts";

/** `--mode quick` is for every few edits: the core, on SQLite, with no server and no built service. */
const quick = {
  include: ["test/{app,calendar,control,expression,flow,intake,jobs,model,operations,runner,store}/**/*.test.ts"],
  exclude: ["**/*.server.test.ts", "**/*.process.test.ts"],
  env: { TRIPLINE_TEST_STORES: "sqlite" },
  // Loads the service once for each worker, not once for each file.
  isolate: false,
};

export default defineConfig(({ mode }) => ({
  plugins: [builtSqliteThread()],
  oxc: { target: "node26" },
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/run/global-setup.ts",
    setupFiles: "test/support/run/each-file.ts",
    // A module kept from an earlier run would name that run's build of the SQLite thread, which is gone.
    fsModuleCache: false,
    // Tests spend much of their time waiting on other processes, so no core is held back for the runner.
    maxWorkers: "100%",
    // Tests wait for conditions, so a long limit costs nothing when they pass and spares them on a busy machine.
    testTimeout: 120_000,
    hookTimeout: 240_000,
    expect: { poll: { timeout: 60_000, interval: 25 } },
    ...(mode === "quick" && quick),
  },
}));
