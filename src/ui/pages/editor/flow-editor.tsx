import { Save, Undo2 } from "lucide-react";
import { type ReactNode, useContext, useState } from "react";
import { useLocation, useSearch } from "wouter";
import { ApiError, call } from "../../api/client.ts";
import { useChange } from "../../api/queries.ts";
import { CallerContext, useRole } from "../../api/session.ts";
import type { Flow, Outline } from "../../api/types.ts";
import { Button } from "../../kit/button.tsx";
import { DialogButton } from "../../kit/dialog.tsx";
import { Notice, Problems } from "../../kit/notice.tsx";
import { Card } from "../../kit/page.tsx";
import { toast } from "../../kit/toasts.tsx";
import { paths } from "../../shell/paths.ts";
import { Graph } from "../flows/graph.tsx";
import type { Checked } from "./assistance.ts";
import { Diff } from "./diff.tsx";
import { useDraft } from "./use-draft.ts";
import { YamlEditor } from "./yaml-editor.tsx";

/** Without `flow` it begins with `template`, and saving creates one. */
export function FlowEditor({ flow: loaded, template = "" }: { flow?: Flow; template?: string }): ReactNode {
  // The page learns of a save a moment after this view does.
  const [justSaved, setJustSaved] = useState<Flow>();
  const flow = loaded && justSaved && justSaved.revision > loaded.revision ? justSaved : loaded;
  const [path, navigate] = useLocation();
  const [draft, setDraft] = useDraft(`${useContext(CallerContext).name} ${path}?${useSearch()}`);
  const [checked, setChecked] = useState<Checked>();
  // The graph keeps its last good shape while the text is half typed.
  const [outline, setOutline] = useState<Outline | undefined>(flow);
  const mayEdit = useRole("admin") && !flow?.file;
  // CodeMirror ends every line with a line feed alone.
  const stored = (flow?.source ?? template).replace(/\r\n?/g, "\n");
  const text = draft?.text ?? stored;
  const isOvertaken = draft !== undefined && draft.base !== flow?.revision;

  const save = useChange(async (expectedRevision: number | undefined) => {
    const saved = flow
      ? await call("flows.update", { namespace: flow.namespace, flowId: flow.id, source: text, expectedRevision })
      : await call("flows.create", { source: text });
    setJustSaved(saved);
    // What was typed while the request was under way is still unsaved.
    setDraft((latest) => (flow && latest && latest.text !== text ? { ...latest, base: saved.revision } : undefined));
    toast(`Saved revision ${saved.revision}.`);
    if (!flow) navigate(`${paths.flow({ namespace: saved.namespace, flowId: saved.id })}/source`);
  });
  const canSave = mayEdit && !save.isPending && !isOvertaken && (draft !== undefined || !flow);
  const saveDraft = (): void => void (canSave && save.mutate(draft?.base));

  function onChange(typed: string): void {
    if (save.error) save.reset();
    setDraft((latest) => (typed === stored ? undefined : { text: typed, base: latest ? latest.base : flow?.revision }));
  }

  function onChecked(result: Checked): void {
    setChecked(result);
    if (result.outline) setOutline(result.outline);
  }

  const discard = (): void => {
    save.reset();
    setDraft(() => undefined);
  };
  return (
    <>
      {!mayEdit && <ReadOnlyNotice file={flow?.file} />}
      {isOvertaken && flow && (
        <Conflict flow={flow} text={text} overwrite={() => save.mutate(flow.revision)} discard={discard} />
      )}
      {save.error && !isOvertaken && (
        <Notice tone="bad" title="Not saved">
          {refusalOf(save.error)}
        </Notice>
      )}
      <div className="split">
        <div className="stack">
          <Card flush>
            <div className="toolbar">
              <span className="muted grow">{statusOf(checked, draft !== undefined)}</span>
              {mayEdit && draft && (
                <Button icon={Undo2} kind="quiet" onClick={discard}>
                  Discard
                </Button>
              )}
              {mayEdit && (
                <Button icon={Save} kind="primary" disabled={!canSave} onClick={saveDraft}>
                  Save
                </Button>
              )}
            </div>
            <YamlEditor text={text} readOnly={!mayEdit} onChange={onChange} onChecked={onChecked} onSave={saveDraft} />
            {mayEdit && (
              <small className="editor-keys">
                Ctrl+Space suggests · Ctrl+S saves · F8 goes to the next problem · Esc, then Tab, leaves
              </small>
            )}
          </Card>
        </div>
        <div className="stack">
          <Problems problems={checked?.problems ?? []} />
          {outline && <Graph outline={outline} />}
        </div>
      </div>
    </>
  );
}

function statusOf(checked: Checked | undefined, isUnsaved: boolean): string {
  const validity = checked && (checked.constraints ? "Has errors" : checked.outline && "Valid");
  return [validity, isUnsaved && "Unsaved changes"].filter(Boolean).join(" · ");
}

/** A flow's own problems are already listed beside it. */
function refusalOf(error: Error): string {
  return error instanceof ApiError && error.problems.length > 0
    ? error.problems
        .filter(({ severity }) => severity === "error")
        .map(({ problem }) => problem)
        .join("\n")
    : error.message;
}

function ReadOnlyNotice({ file }: { file: string | undefined }): ReactNode {
  if (!file) return <Notice tone="busy">Only an admin can edit flows.</Notice>;
  return (
    <Notice tone="busy" title="This flow belongs to a file">
      Edit <code>{file}</code> to change it. The service follows the file as it is saved.
    </Notice>
  );
}

interface ConflictProps {
  flow: Flow;
  text: string;
  overwrite(): void;
  discard(): void;
}

function Conflict({ flow, text, overwrite, discard }: ConflictProps): ReactNode {
  const compare = (
    <DialogButton label="Compare" title={`What your text would change in revision ${flow.revision}`} wide>
      {() => (
        <>
          <Diff from={flow.source} to={text} />
          <div className="form-foot">
            <Button onClick={discard}>Discard mine</Button>
            <Button kind="danger" onClick={overwrite}>
              Save mine over it
            </Button>
          </div>
        </>
      )}
    </DialogButton>
  );
  return (
    <Notice tone="warn" title={`Someone saved revision ${flow.revision} while you were editing`} action={compare}>
      Your text is not saved. Compare the two, copy in what you want to keep, and choose.
    </Notice>
  );
}
