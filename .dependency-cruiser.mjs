// Which folders of src/ each may import, besides itself and `model`. `app` wires them together and may import all.
const mayImport = {
  model: [],
  plugin: ["calendar"],
  expression: [],
  calendar: [],
  connectors: ["plugin"],
  store: [],
  triggers: ["plugin", "connectors", "calendar"],
  tasks: ["plugin", "connectors", "calendar"],
  flow: ["plugin", "expression", "calendar"],
  jobs: ["store"],
  intake: ["flow", "plugin", "calendar", "jobs", "store"],
  runner: ["flow", "plugin", "calendar", "jobs", "store"],
  operations: ["flow", "plugin", "expression", "calendar", "intake", "store"],
  importers: ["flow", "calendar"],
  http: ["operations"],
  cli: ["operations"],
  ui: ["operations"],
};

const layerRules = Object.entries(mayImport).map(([folder, others]) => ({
  name: `${folder}-imports`,
  severity: "error",
  from: { path: `^src/${folder}/` },
  to: { path: "^src/", pathNot: `^src/(${[folder, "model", ...others].join("|")})/` },
}));

export default {
  forbidden: [
    ...layerRules,
    {
      name: "folder-without-rules",
      severity: "error",
      from: { path: "^src/", pathNot: `^src/(${["app", ...Object.keys(mayImport)].join("|")})/` },
      to: {},
    },
    { name: "source-imports-tests", severity: "error", from: { path: "^src/" }, to: { path: "^(test|bench)/" } },
  ],
  options: {
    // TypeScript 7 has no JavaScript API to parse with.
    parser: "swc",
    doNotFollow: { path: "node_modules" },
  },
};
