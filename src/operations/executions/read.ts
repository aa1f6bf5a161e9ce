import { basename } from "node:path/posix";
import { z } from "zod";
import { mayRead, parseFileUri } from "../../model/file-uri.ts";
import { toJson } from "../../model/json.ts";
import { TriplineError } from "../../model/problem.ts";
import { requireExecution } from "../find.ts";
import { looks } from "../following.ts";
import { defineOperation } from "../operation.ts";
import { execution, executionId } from "./shapes.ts";
import { fullView, particularsOf, progressView } from "./view.ts";

export const getExecution = defineOperation({
  name: "executions.get",
  summary: "Gives an execution with its inputs, outputs and task runs.",
  route: "GET /executions/{id}",
  role: "viewer",
  input: z.object({
    ...executionId,
    values: z.boolean().default(true).describe("With false, leaves out inputs, outputs and the trigger's variables."),
  }),
  output: execution,

  async handle({ id, values }, context) {
    const row = await requireExecution(context.service, id);
    return values ? fullView(context, row) : progressView(context, row);
  },
});

export const followExecution = defineOperation({
  name: "executions.follow",
  summary: "Gives an execution now and whenever it changes, until it has ended.",
  route: "GET /executions/{id}/follow",
  role: "viewer",
  input: z.object(executionId),
  output: execution,
  answer: "events",

  async *handle({ id }, context) {
    let last: string | undefined;
    for await (const _look of looks(context.signal)) {
      const row = await requireExecution(context.service, id);
      const view = await fullView(context, row);
      // A duration grows with every look.
      const fingerprint = toJson(view).replace(/"duration":"[^"]*"/g, "");
      if (fingerprint !== last) yield view;
      if (row.endedAt !== null) return;
      last = fingerprint;
    }
  },
});

export const downloadFile = defineOperation({
  name: "executions.file",
  summary: "Gives the bytes of a file that an execution made or was given.",
  route: "GET /executions/{id}/file",
  role: "viewer",
  input: z.object({ ...executionId, path: z.string().describe("The file's kestra:// URI.") }),
  output: z.file(),
  answer: "file",

  async handle({ id, path }, { service, signal }) {
    const row = await requireExecution(service, id);
    // A query is decoded once on its way here, so a URI that was pasted into it has lost its own escapes.
    const uri = parseFileUri(path) ? path : encodeURI(path.toWellFormed());
    const address = parseFileUri(uri);
    if (!address || !mayRead({ ...row, particulars: particularsOf(row) }, uri)) {
      throw new TriplineError("file.not-readable", {
        problem: `"${path.slice(0, 200)}" is not a file of execution ${id}.`,
        fix: "Give a kestra:// URI from its inputs, outputs or trigger.",
      });
    }
    return { name: basename(address.path), ...(await service.intake.openFile(uri, signal)) };
  },
});
