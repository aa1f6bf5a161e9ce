// What an editor needs while someone writes a flow.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { flowJsonSchema } from "../../flow/json-schema.ts";
import { listFlowFiles } from "../../flow/library/listing.ts";
import { outlineOf } from "../../flow/outline.ts";
import { describeProblem, type Problem, TriplineError } from "../../model/problem.ts";
import type { Data } from "../../model/value.ts";
import { data, problem } from "../fields.ts";
import { listOf, wholeList } from "../lists.ts";
import { type Context, defineOperation } from "../operation.ts";
import type { Service } from "../service.ts";
import { shippedPath } from "../shipped.ts";
import { source } from "./edit.ts";
import { outline } from "./view.ts";

export const validateFlows = defineOperation({
  name: "flows.validate",
  summary: "Checks flows without storing them. Put `---` between several.",
  route: "POST /flows/validate",
  role: "viewer",
  input: z.object({ source }),
  body: "source",
  output: z.array(
    z.object({
      index: z.int(),
      namespace: z.string().optional(),
      flow: z.string().optional().describe("Its id."),
      constraints: z.string().optional().describe("Its errors as text. Absent when it is valid."),
      warnings: z.array(z.string()),
      problems: z.array(problem),
      outline: outline.optional(),
    }),
  ),
  audit: false,

  handle({ source }, { service }) {
    const { maxFlowSize } = service.host.settings;
    if (source.length > maxFlowSize) {
      const problem = `The flows are over ${maxFlowSize} bytes (--max-flow-size).`;
      throw new TriplineError("flow.too-large", { kind: "too-large", problem, fix: "Check fewer at a time." });
    }
    return documentsOf(source).map(({ text, firstLine }, index) => {
      const { flow, name, problems: found } = service.flows.check(text);
      const problems = found.map((each) => ({
        ...each,
        at: each.at && { ...each.at, line: each.at.line + firstLine },
      }));
      const described = (severity: Problem["severity"]): string[] =>
        problems.filter((each) => each.severity === severity).map(describeProblem);
      return {
        index,
        namespace: name?.namespace,
        flow: name?.id,
        constraints: described("error").join("\n") || undefined,
        warnings: described("warning"),
        problems,
        outline: flow && outlineOf(flow),
      };
    });
  },
});

/** Each document with the number of lines before it. There is always one. */
function documentsOf(source: string): { text: string; firstLine: number }[] {
  let lines = 0;
  const documents = source.split(/^(?=---[ \t]*\r?$)/m).map((text) => {
    const firstLine = lines;
    lines += text.split("\n").length - 1;
    return { text, firstLine };
  });
  const filled = documents.filter(({ text }) => /^(?!---)[ \t]*[^\s#]/m.test(text));
  return filled.length > 1 ? filled : [{ text: source, firstLine: 0 }];
}

/** For an answer that is slow to make and stays the same while the service runs. */
function keptFor<Answer>(make: (service: Service) => Answer): (input: unknown, context: Context) => Answer {
  const answers = new WeakMap<Service, Answer>();
  return (_input, { service }) => {
    const answer = answers.get(service) ?? make(service);
    answers.set(service, answer);
    return answer;
  };
}

export const getFlowSchema = defineOperation({
  name: "flows.schema",
  summary: "Gives the JSON Schema of a flow, with every type that this service has.",
  route: "GET /flows/schema",
  role: "viewer",
  input: z.object({}),
  output: data,
  handle: keptFor(({ catalogue }) => flowJsonSchema(catalogue) as Data),
});

export const getGallery = defineOperation({
  name: "flows.gallery",
  summary: "Lists the flows that ship with Tripline, to start from.",
  route: "GET /flows/gallery",
  role: "viewer",
  input: z.object({}),
  output: listOf(
    z.object({
      path: z.string().describe("Below the package's flows folder, such as starter/hello.yaml."),
      namespace: z.string(),
      id: z.string(),
      description: z.string().optional(),
      triggerTypes: z.array(z.string()),
      source: z.string(),
    }),
  ),

  handle: keptFor(async (service) => {
    const folder = shippedPath("flows");
    const results = [];
    for (const path of [...(await listFlowFiles(folder)).files.keys()].sort()) {
      const { flow } = service.flows.check(await readFile(join(folder, path), "utf8"));
      if (!flow) continue;
      const { namespace, id, description, source, triggers } = flow;
      results.push({
        path,
        namespace,
        id,
        description,
        triggerTypes: triggers.map(({ definition }) => definition.type),
        source,
      });
    }
    return wholeList(results);
  }),
});
