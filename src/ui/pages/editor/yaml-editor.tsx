import { indentWithTab } from "@codemirror/commands";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { basicSetup } from "codemirror";
import { type ReactNode, useEffect, useEffectEvent, useRef } from "react";
import { flushSync } from "react-dom";
import { type Checked, checking, completion } from "./assistance.ts";
import { yamlLook } from "./look.ts";

interface YamlEditorProps {
  text: string;
  readOnly: boolean;
  onChange(text: string): void;
  onChecked(checked: Checked): void;
  onSave(): void;
}

export function YamlEditor({ text, readOnly, onChange, onChecked, onSave }: YamlEditorProps): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  const currentText = useEffectEvent(() => text);
  const changed = useEffectEvent(onChange);
  const checked = useEffectEvent(onChecked);
  const save = useEffectEvent(() => {
    onSave();
    return true;
  });

  useEffect(() => {
    const editor = new EditorView({
      parent: parent.current as HTMLElement,
      doc: currentText(),
      extensions: [
        basicSetup,
        yamlLook("Flow source"),
        EditorState.readOnly.of(readOnly),
        keymap.of([indentWithTab, { key: "Mod-s", run: () => save() }]),
        completion,
        checking((result) => checked(result)),
        EditorView.updateListener.of(({ docChanged, state }) => {
          if (!docChanged) return;
          const typed = state.doc.toString();
          // At once, or a render of older text would undo the keys pressed since, and a quick save would miss them.
          if (typed !== currentText()) flushSync(() => changed(typed));
        }),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [readOnly]);

  useEffect(() => {
    const doc = view.current?.state.doc;
    if (doc && doc.toString() !== text) view.current?.dispatch({ changes: { from: 0, to: doc.length, insert: text } });
  }, [text]);

  return <div ref={parent} className="editor" />;
}
