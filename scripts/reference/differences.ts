interface Difference {
  where: string;
  kestra: string;
  tripline: string;
  why: string;
}

/** Each place where the same flow behaves otherwise here, on purpose. */
export const DIFFERENCES: Difference[] = [
  {
    where: "Values in scripts, JSON, URLs and headers",
    kestra: "Pasted in as text.",
    tripline: "Escaped for the place where they land. A place that is not safe is refused at load. `| raw` opts out.",
    why: "An event must not be able to turn into code.",
  },
  {
    where: "`render()`",
    kestra: "Expands any text.",
    tripline: "Expands only the author's text: literals, `vars` and namespace files.",
    why: "An event must not be able to read secrets.",
  },
  {
    where: "`runIf` and other conditions",
    kestra: "`false` followed by a line break is true.",
    tripline: "Space around the text is ignored.",
    why: "A YAML block ends in a line break.",
  },
  {
    where: "Inputs of type BOOL",
    kestra: "Any text but `true` is false.",
    tripline: "Text that is neither `true` nor `false` is refused.",
    why: "A typing slip would flip the value.",
  },
  {
    where: "Inputs of type URI",
    kestra: "The host needs a dot.",
    tripline: "Any host will do.",
    why: "`http://localhost` and service names are addresses too.",
  },
  {
    where: "`pluginDefaults` for a family of types",
    kestra: "Every key is given to every type of the family.",
    tripline: "Each type gets the keys that it has. A key that none has gets a warning.",
    why: "The tasks and triggers of one family take different keys.",
  },
  {
    where: "Storage triggers",
    kestra: "One execution for each poll, for at most the first `maxFiles` keys.",
    tripline: "One execution for each object by default. No cap leaves an object unseen.",
    why: "Objects past the cap would never fire.",
  },
  {
    where: "`action` of a storage trigger",
    kestra: "Done before the flow runs. MOVE flattens folders.",
    tripline: "Done after the execution succeeds. MOVE keeps the path below the prefix.",
    why: "A failed run or two equal file names would lose an object.",
  },
  {
    where: "`filter` of a storage trigger",
    kestra: "On S3, folder markers fire beside files by default. On Azure the key is ignored.",
    tripline: "Folder markers fire only with DIRECTORY, on both.",
    why: "A marker has no content for a flow to load.",
  },
  {
    where: "List tasks",
    kestra: "Stop at 25 or 1,000 objects by default.",
    tripline: "Return everything unless a cap is set.",
    why: "A silent cut gives a wrong result.",
  },
  {
    where: "`core.flow.ForEach`",
    kestra: "Drops repeated values.",
    tripline: "Runs every value.",
    why: "A repeated value is still work to do.",
  },
  {
    where: "Scripts with no image or runner",
    kestra: "Run in Docker.",
    tripline: "Run as a local process.",
    why: "A first flow should need nothing else installed.",
  },
  {
    where: "`::{...}::` lines",
    kestra: "Always carried out. `metrics` are recorded.",
    tripline: "Only logged when their text comes from the script's data. `metrics` go to the task's log.",
    why: "An event that a script echoes must not set its outputs.",
  },
  {
    where: "`core.flow.Subflow`, when the other flow is CANCELLED",
    kestra: "The task succeeds.",
    tripline: "With `transmitFailed`, the task fails.",
    why: "The work was not done.",
  },
  {
    where: "`core.flow.ForEachItem`",
    kestra: "Shows as three task runs, `<id>_split`, `<id>_items` and `<id>_merge`, each with outputs.",
    tripline: "One task run, whose outputs can also be read under those three names.",
    why: "The flow's file has one task.",
  },
  {
    where: "`core.execution.PurgeExecutions` with `purgeLog: false`",
    kestra: "Logs outlive their execution.",
    tripline: "They go with it.",
    why: "Nothing could show them, and nothing would remove them.",
  },
  {
    where: "A schedule with no `timezone`",
    kestra: "Follows the server's zone.",
    tripline: "Follows UTC.",
    why: "A flow must fire at the same time on every host.",
  },
  {
    where: "Live times during a backfill",
    kestra: "Wait until it ends.",
    tripline: "Run on time, beside it.",
    why: "Today's run should not wait for last year's.",
  },
];
