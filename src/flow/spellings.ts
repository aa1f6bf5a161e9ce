/**
 * Kestra's other ways to write a type or a key, and what it has that Tripline leaves out.
 * Schemas know only the current spelling. These rows are applied when a flow loads, and the docs list them.
 */

export const TYPE_PREFIX = "io.kestra.plugin.";

/** Written without `io.kestra.plugin.`. A `*` stands for any one name. The first row that fits is used. */
export const TYPE_SPELLINGS: readonly [written: string, current: string][] = [
  ["io.kestra.core.tasks.flows.Flow", "core.flow.Subflow"],
  ["io.kestra.core.tasks.flows.Worker", "core.flow.WorkingDirectory"],
  ["io.kestra.core.tasks.flows.*", "core.flow.*"],
  ["core.flow.WaitFor", "core.flow.LoopUntil"],
  ["io.kestra.core.tasks.log.*", "core.log.*"],
  ["io.kestra.core.tasks.debugs.*", "core.debug.*"],
  ["io.kestra.core.tasks.executions.Counts", "core.execution.Count"],
  ["io.kestra.core.tasks.executions.*", "core.execution.*"],
  ["io.kestra.core.tasks.storages.Purge", "core.execution.PurgeExecutions"],
  ["core.storage.Purge", "core.execution.PurgeExecutions"],
  ["io.kestra.core.tasks.storages.*", "core.storage.*"],
  ["io.kestra.core.tasks.states.*", "core.state.*"],
  ["fs.http.*", "core.http.*"],
  ["io.kestra.core.models.triggers.types.*", "core.trigger.*"],
  ["io.kestra.core.models.conditions.types.MultipleCondition", "core.condition.MultipleCondition"],
  ["io.kestra.core.models.conditions.types.VariableCondition", "core.condition.Expression"],
  ["io.kestra.core.models.conditions.types.*Condition", "core.condition.*"],
  ["core.condition.MultipleCondition", "core.condition.MultipleCondition"],
  ["core.condition.*Condition", "core.condition.*"],
  ["serdes.csv.CsvReader", "serdes.csv.CsvToIon"],
  ["serdes.csv.CsvWriter", "serdes.csv.IonToCsv"],
  ["serdes.json.JsonReader", "serdes.json.JsonToIon"],
  ["serdes.json.JsonWriter", "serdes.json.IonToJson"],
  ["notifications.slack.SlackIncomingWebhook", "slack.notifications.SlackIncomingWebhook"],
  ["slack.SlackIncomingWebhook", "slack.notifications.SlackIncomingWebhook"],
];

interface KeyRow {
  /** `flow`, `task`, `trigger` or `input` for every one of those; else types, or the start of their names up to a dot. */
  on: string | string[];
  /** With dots for a key inside a map. */
  written: string;
}

/** A key with another name or place, or whose values have other names. */
export interface MovedKey extends KeyRow {
  current: string;
  values?: Record<string, string>;
  /** Further keys that the old spelling implies. */
  implies?: Record<string, string>;
}

/** A key that is dropped: in silence where it could make no difference, else with a warning or an error. */
export interface UnhonouredKey extends KeyRow {
  severity: "silent" | "warning" | "error";
  /** Why, and what to do instead. */
  advice: string;
}

const HTTP = ["core.http.", "slack."];

export const KEY_SPELLINGS: readonly (MovedKey | UnhonouredKey)[] = [
  { on: "flow", written: "taskDefaults", current: "pluginDefaults" },
  { on: "flow", written: "extend", severity: "silent", advice: "It describes a flow in Kestra's blueprint catalogue." },
  { on: "flow", written: "revision", severity: "silent", advice: "The service numbers revisions itself." },
  { on: "flow", written: "tenantId", severity: "silent", advice: "There is one tenant, `main`." },
  { on: "flow", written: "deleted", severity: "silent", advice: "Kestra writes it into exported flows." },
  { on: "flow", written: "sla", severity: "warning", advice: "Use `timeout` on a task, or `expect` on a trigger." },
  { on: "flow", written: "checks", severity: "error", advice: "Make `core.execution.Assert` the first task instead." },
  {
    on: "flow",
    written: "listeners",
    severity: "error",
    advice: "Move those tasks to `afterExecution`, with `runIf`.",
  },

  { on: ["flow", "task", "trigger"], written: "retry.maxAttempt", current: "retry.maxAttempts" },
  { on: ["flow", "task", "trigger"], written: "workerGroup", severity: "silent", advice: "Every node runs all work." },
  { on: ["task", "trigger"], written: "logToFile", severity: "silent", advice: "Logs are always kept in the store." },
  { on: ["task", "trigger"], written: "version", severity: "silent", advice: "Each type has one version." },

  { on: ["task", "trigger"], written: "assets", severity: "warning", advice: "Tripline keeps no catalogue of assets." },

  { on: "task", written: "when", current: "runIf" },
  { on: "task", written: "taskCache", severity: "warning", advice: "The task runs every time. Keep results in KV." },

  { on: "trigger", written: "scheduleConditions", current: "conditions" },
  { on: "trigger", written: "logLevel", severity: "silent", advice: "A trigger has a health in place of a log." },
  { on: "trigger", written: "minLogLevel", severity: "silent", advice: "A trigger has a health in place of a log." },
  {
    on: "trigger",
    written: "stateTtl",
    severity: "warning",
    advice: "An object is remembered for as long as it exists.",
  },
  {
    on: "trigger",
    written: "failOnTriggerError",
    severity: "warning",
    advice: "An error shows in the trigger's health. To act on it, use `core.trigger.Alert`.",
  },

  { on: "input", written: "name", current: "id" },
  { on: "input", written: "options", current: "values" },
  { on: "input", written: "type", current: "type", values: { BOOLEAN: "BOOL", ENUM: "SELECT" } },
  { on: "input", written: "itemType", current: "itemType", values: { BOOLEAN: "BOOL" } },
  {
    on: "input",
    written: "allowedFileExtensions",
    severity: "warning",
    advice: "Check the name with `core.execution.Assert`.",
  },
  { on: "input", written: "extension", severity: "silent", advice: "An upload keeps its own name." },

  { on: "core.flow.Pause", written: "delay", current: "pauseDuration" },
  { on: "core.flow.Pause", written: "inputs", current: "onResume" },
  { on: "core.execution.Exit", written: "state", current: "state", values: { CANCELED: "CANCELLED" } },

  { on: "fs.local.Trigger", written: "regExp", current: "fileNameRegexp" },
  { on: "fs.local.Trigger", written: "moveDirectory", current: "moveTo.key" },
  { on: "minio.", written: "startAfter", current: "marker" },
  { on: ["aws.s3.", "minio."], written: "encodingType", severity: "silent", advice: "Keys always arrive decoded." },

  { on: HTTP, written: "allowFailed", current: "options.allowFailed" },
  { on: HTTP, written: "sslOptions", current: "options.ssl" },
  { on: HTTP, written: "options.connectTimeout", current: "options.timeout.connectTimeout" },
  { on: HTTP, written: "options.readTimeout", current: "options.timeout.readIdleTimeout" },
  {
    on: HTTP,
    written: "options.basicAuthUser",
    current: "options.auth.username",
    implies: { "options.auth.type": "BASIC" },
  },
  { on: HTTP, written: "options.basicAuthPassword", current: "options.auth.password" },

  {
    on: ["scripts.shell.", "scripts.python.", "scripts.node."],
    written: "runner",
    current: "taskRunner.type",
    values: { PROCESS: "core.runner.Process", DOCKER: "scripts.runner.docker.Docker" },
  },
  {
    on: ["scripts.shell.", "scripts.python.", "scripts.node."],
    written: "docker",
    current: "taskRunner",
    implies: { "taskRunner.type": "scripts.runner.docker.Docker" },
  },
  { on: "scripts.python.", written: "packageManager", severity: "warning", advice: "Packages are installed with pip." },
  {
    on: "core.flow.WorkingDirectory",
    written: "cache",
    severity: "warning",
    advice: "The folder starts empty each time.",
  },
  { on: "scripts.", written: "targetOS", severity: "silent", advice: "Scripts run in a POSIX shell." },
  {
    on: "scripts.",
    written: "taskRunner.fileHandlingStrategy",
    severity: "silent",
    advice: "The folder is always mounted.",
  },
  { on: "scripts.", written: "outputDirectory", severity: "error", advice: "Name the files to keep in `outputFiles`." },
  {
    on: ["scripts.", "core.flow.WorkingDirectory"],
    written: "namespaceFiles.namespaces",
    severity: "error",
    advice: "A flow has only the files under `_files/` beside it. Copy the others there.",
  },
  {
    on: ["kafka.Trigger", "kafka.RealtimeTrigger"],
    written: "onSerdeError",
    severity: "warning",
    advice: "A record that cannot be decoded is always kept, as an INVALID event.",
  },
  { on: "kafka.", written: "acknowledgeType", severity: "silent", advice: "It belongs to share groups." },
  {
    on: "aws.sqs.",
    written: "clientRetryMaxAttempts",
    severity: "silent",
    advice: "A trigger tries again for as long as it takes.",
  },
  { on: "serdes.", written: "timeZoneId", severity: "warning", advice: "A time keeps the offset that it has." },
  ...["dateFormat", "timeFormat", "dateTimeFormat"].map((written) => ({
    on: "serdes.",
    written,
    severity: "warning" as const,
    advice: "Dates and times are written in ISO 8601.",
  })),

  { on: "scripts.", written: "warningOnStdErr", severity: "silent", advice: "It has had no effect since Kestra 0.23." },
];

/** Types that Tripline lacks, by the start of their names, with what to use instead. The first row that fits is used. */
export const MISSING_TYPES: readonly [start: string, advice: string][] = [
  [
    "ee.",
    "It belongs to Kestra's enterprise edition. Scripts run here with core.runner.Process or scripts.runner.docker.Docker.",
  ],
  ["core.debug.Echo", "Use core.log.Log."],
  ["core.state.", "Use core.kv.Get, core.kv.Set or core.kv.Delete."],
  ["core.flow.Template", "Put the shared tasks in a flow of their own, and call it with core.flow.Subflow."],
  ["jdbc.", "Run the database's client or driver from scripts.shell.Commands or scripts.python.Script."],
  ["notifications.", "Call the service's API with core.http.Request."],
];
