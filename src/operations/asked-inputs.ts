// What a form learns as it is filled in, whether it starts an execution or resumes one.
import { z } from "zod";
import { type Masker, maskValue } from "../model/masking.ts";
import type { AskedInput } from "../plugin/fields.ts";
import { data } from "./fields.ts";
import { type List, listOf, wholeList } from "./lists.ts";

export const inputsSoFar = data.default({}).describe("By their ids. Any text stands for a file.");

export const askedInputs = listOf(
  z.object({ id: z.string(), values: z.array(z.string()).optional().describe("The choices, for one that has any.") }),
);

export function askedInputsView(asked: AskedInput[], masker: Masker): List<AskedInput> {
  return wholeList(asked.map(({ id, values }) => ({ id, values: maskValue(values, masker) })));
}
