import type { Command } from "commander";
import { isError, TriplineError } from "../../model/problem.ts";
import { validateFlows } from "../../operations/flows/authoring.ts";
import { createFlow, deleteFlow, updateFlow } from "../../operations/flows/edit.ts";
import { getFlow, listFlows, listProblems, listRevisions } from "../../operations/flows/read.ts";
import { connect, type RemoteOptions, remote } from "../client.ts";
import { addFlowFilter, type FlowFilterOptions, flowFilterOf } from "../history.ts";
import { addExamples, flowName, wholeNumber } from "../options.ts";
import { print, printTable, remark, shortTime, show } from "../output.ts";
import { formatProblem } from "../problems.ts";
import { readTextFile } from "../text-files.ts";

type FlowName = ReturnType<typeof flowName>;
type EditOptions = RemoteOptions & { expectRevision?: number };

const EXPECT_OPTION = ["--expect-revision <number>", "refuse if someone has saved another since this one"] as const;

export default function flows(command: Command): void {
  command.summary("list, save and delete a service's flows");
  const onFlow = (name: string, description: string): Command =>
    remote(command.command(name)).description(description).argument("<flow>", "namespace/flow", flowName);

  addFlowFilter(remote(command.command("list", { isDefault: true })))
    .description(listFlows.summary)
    .action(list);

  onFlow("get", "Prints a flow's source.")
    .option("--revision <number>", "the current one by default", wholeNumber)
    .action(async (name: FlowName, options: RemoteOptions & { revision?: number }) => {
      const flow = await (await connect(options)).call(getFlow, { ...name, revision: options.revision });
      show(options, flow, ({ source }) => print(source.replace(/\r?\n$/, "")));
    });

  onFlow("revisions", listRevisions.summary).action(async (name: FlowName, options: RemoteOptions) => {
    show(options, await (await connect(options)).call(listRevisions, name), (revisions) =>
      printTable(revisions, {
        REVISION: ({ revision }) => revision,
        SAVED: ({ savedAt }) => shortTime(savedAt),
        BY: ({ savedBy }) => savedBy ?? "its file",
      }),
    );
  });

  remote(command.command("save"))
    .description("Stores a flow through the API, as a new flow or a new revision.")
    .argument("<file>")
    .option(...EXPECT_OPTION, wholeNumber)
    .action(save);

  onFlow("delete", deleteFlow.summary)
    .option(...EXPECT_OPTION, wholeNumber)
    .action(async (name: FlowName, options: EditOptions) => {
      await (await connect(options)).call(deleteFlow, { ...name, expectedRevision: options.expectRevision });
    });

  remote(command.command("problems"))
    .description(`${listProblems.summary} Exits 1 if any is an error.`)
    .action(async (options: RemoteOptions) => {
      const reports = await (await connect(options)).call(listProblems, {});
      const problems = reports.results.flatMap((report) => report.problems);
      show(options, reports, () =>
        print(problems.map((problem) => formatProblem(problem)).join("\n") || "No problems."),
      );
      if (problems.some(isError)) process.exitCode = 1;
    });

  addExamples(
    command,
    "flows --namespace shop",
    "flows get shop/orders --revision 3",
    "flows save orders.yaml --expect-revision 3",
  );
}

async function list(options: FlowFilterOptions): Promise<void> {
  const page = await (await connect(options)).callForAll(listFlows, flowFilterOf(options));
  show(options, page, ({ results }) =>
    printTable(
      results,
      {
        FLOW: ({ namespace, id }) => `${namespace}/${id}`,
        REVISION: ({ revision }) => revision,
        TRIGGERS: ({ triggers }) => triggers.map(({ id }) => id).join(","),
        "LAST RUN": ({ lastExecution: last }) => last && `${shortTime(last.date)} ${last.state}`,
        FROM: ({ file }) => file ?? "the API",
        NOTE: ({ disabled, problems }) =>
          [problems.some(isError) && "broken", disabled && "disabled"].filter(Boolean).join(", "),
      },
      "No flows. `tripline init` writes some to start from.",
    ),
  );
}

async function save(file: string, options: EditOptions): Promise<void> {
  const client = await connect(options);
  const source = await readTextFile(file);
  const [checked] = await client.call(validateFlows, { source });
  for (const problem of checked?.problems ?? [])
    remark(formatProblem({ ...problem, at: problem.at && { ...problem.at, file } }));
  const { namespace, flow: flowId, constraints } = checked ?? {};
  if (constraints || !namespace || !flowId)
    throw new TriplineError("flow.invalid", { problem: `${file} was not saved.` });

  const expectedRevision = options.expectRevision;
  const flow = await client
    .call(updateFlow, { namespace, flowId, source, expectedRevision })
    .catch((error: unknown) => {
      const isNew = error instanceof TriplineError && error.code === "flow.not-found" && expectedRevision === undefined;
      if (!isNew) throw error;
      return client.call(createFlow, { source });
    });
  show(options, flow, ({ revision }) => print(`${namespace}/${flowId} is at revision ${revision}.`));
}
