import { yaml } from "@codemirror/lang-yaml";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { Decoration, EditorView, MatchDecorator, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const colours = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--accent-text)" },
  { tag: [tags.string, tags.special(tags.string)], color: "var(--good-text)" },
  { tag: [tags.comment, tags.punctuation, tags.meta], color: "var(--muted)" },
]);

const templates = new MatchDecorator({
  regexp: /\{\{.*?\}\}|\{%.*?%\}/g,
  decoration: Decoration.mark({ class: "cm-template" }),
});

const markTemplates = ViewPlugin.define(
  (view) => ({
    marks: templates.createDeco(view),
    update(update: ViewUpdate) {
      this.marks = templates.updateDeco(update, this.marks);
    },
  }),
  { decorations: ({ marks }) => marks },
);

/** How YAML is shown wherever it is. The rest of the look is in editor.css. */
export function yamlLook(label: string): Extension {
  return [
    yaml(),
    syntaxHighlighting(colours),
    markTemplates,
    EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
    EditorView.cspNonce.of(document.querySelector<HTMLElement>("meta[property=csp-nonce]")?.nonce ?? ""),
  ];
}
