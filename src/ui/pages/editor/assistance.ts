import type { CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { type Diagnostic, linter, lintGutter } from "@codemirror/lint";
import { EditorState, type Extension, type Text } from "@codemirror/state";
import type { Problem } from "../../../model/problem.ts";
import { call } from "../../api/client.ts";
import { queryClient, queryFor } from "../../api/queries.ts";
import type { Output } from "../../api/routes.ts";
import { type Schema, suggest } from "./suggestions.ts";

export type Checked = Output<"flows.validate">[number];

const CHECK_AFTER_MS = 300;
const WORD = /[\w.]*/;

async function complete({ state, pos, explicit }: CompletionContext): Promise<CompletionResult | null> {
  const line = state.doc.lineAt(pos);
  const typed = /[\w.]*$/.exec(state.sliceDoc(line.from, pos))?.[0] ?? "";
  const from = pos - typed.length;
  const before = state.sliceDoc(0, from);
  if (!typed && !explicit && !before.endsWith(": ")) return null;

  const schema = await queryClient.ensureQueryData(queryFor("flows.schema", {}));
  const after = state.sliceDoc(pos).replace(WORD, "");
  const options = suggest(schema as Schema, before, after).map(({ label, info, isKey }) => ({
    label,
    info,
    apply: isKey && !after.startsWith(":") ? `${label}: ` : label,
    type: isKey ? "property" : "enum",
  }));
  return { from, options, validFor: /^[\w.]*$/ };
}

export const completion: Extension = EditorState.languageData.of(() => [{ autocomplete: complete }]);

/** A problem has only a start, so the word there is underlined. */
function diagnosticOf(text: Text, { at, severity, problem, fix }: Problem): Diagnostic {
  const line = text.line(Math.min(at?.line ?? 1, text.lines));
  const from = Math.min(line.from + (at?.column ?? 1) - 1, line.to);
  const word = /^\S*/.exec(text.sliceString(from, line.to))?.[0] ?? "";
  return { from, to: from + word.length, severity, message: fix ? `${problem} ${fix}` : problem };
}

/** Has the service check the text whenever typing pauses. */
export function checking(onChecked: (checked: Checked) => void): Extension {
  const check = linter(
    async (view) => {
      const { doc } = view.state;
      const [checked] = await call("flows.validate", { source: doc.toString() }).catch((error: Error): Checked[] => [
        {
          index: 0,
          warnings: [],
          problems: [{ code: "unchecked", severity: "warning", problem: `Not checked. ${error.message}` }],
        },
      ]);
      if (!checked || doc !== view.state.doc) return [];
      onChecked(checked);
      return checked.problems.map((problem) => diagnosticOf(doc, problem));
    },
    { delay: CHECK_AFTER_MS },
  );
  return [check, lintGutter()];
}
