import { unifiedMergeView } from "@codemirror/merge";
import { EditorState } from "@codemirror/state";
import { EditorView, lineNumbers } from "@codemirror/view";
import { type ReactNode, useEffect, useRef } from "react";
import { yamlLook } from "./look.ts";

export function Diff({ from, to }: { from: string; to: string }): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const view = new EditorView({
      parent: parent.current as HTMLElement,
      doc: to,
      extensions: [
        lineNumbers(),
        EditorView.lineWrapping,
        yamlLook("Differences"),
        EditorState.readOnly.of(true),
        unifiedMergeView({
          original: from,
          mergeControls: false,
          syntaxHighlightDeletions: false,
          collapseUnchanged: from === to ? undefined : { margin: 6 },
        }),
      ],
    });
    return () => view.destroy();
  }, [from, to]);
  return <div ref={parent} className="diff" />;
}
