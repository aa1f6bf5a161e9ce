/** Whose text a value is, most trusted first. A value made from several takes the least trusted of their origins. */
export const Origin = {
  /** Literals, `vars` and namespace files: inserted as written, and expanded by `render()`. */
  author: 0,
  /** Marked `| raw`: inserted as written. */
  raw: 1,
  /** Ids and folders that no event chooses: escaped where that is possible, and as written elsewhere. */
  service: 2,
  data: 3,
} as const;

export type Origin = (typeof Origin)[keyof typeof Origin];

export function leastTrusted(first: Origin, second: Origin): Origin {
  return first > second ? first : second;
}

const SERVICE_NAMES = new Set(["workingDir", "outputDir", "flow", "task"]);
const SERVICE_PATHS = new Set(["execution.id", "taskrun.id"]);

/** The origin of what the scope holds at this path. */
export function originOfPath([name = "", key]: readonly string[]): Origin {
  if (name === "vars") return Origin.author;
  return SERVICE_NAMES.has(name) || SERVICE_PATHS.has(`${name}.${key}`) ? Origin.service : Origin.data;
}

/** The escaping that a template applied by itself: `urlencode`, `toJson`, `escape`, or the type given to `escapeChar`. */
export type Encoding = "url" | "json" | "xml" | "single" | "double" | "shell";
