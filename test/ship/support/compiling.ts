import { dirname } from "node:path";

/** Has npm compile better-sqlite3 for this Node with no download, and unoptimized, which takes a fifth of the time. */
export function compilingFor(node: string): Record<string, string> {
  return {
    npm_config_build_from_source: "true",
    npm_config_nodedir: dirname(dirname(node)),
    npm_config_prefer_offline: "true",
    npm_config_update_notifier: "false",
    npm_config_audit: "false",
    CFLAGS: "-O0",
    CXXFLAGS: "-O0",
  };
}
