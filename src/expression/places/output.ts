import type { Value } from "../../model/value.ts";
import type { Site } from "../errors.ts";
import { leastTrusted, Origin } from "../origin.ts";
import type { Run } from "../run.ts";
import { type Insert, type Language, outlineOf, type Slot, type Variables } from "./language.ts";

export interface Output {
  /** Text that stands in the template. */
  write(text: string, run: Run): void;
  /** The value of the expression that was just evaluated, whose origin is `run.origin`. */
  insert(value: Value, run: Run): void;
  finish(run: Run, variables: Variables): string;
}

function printed(value: Value, run: Run): string {
  const text = run.print(value);
  if (run.origin === Origin.data) run.scope.onData?.(text);
  return text;
}

/** Escapes nothing. */
export class TextOutput implements Output {
  text = "";
  origin: Origin = Origin.author;

  write(text: string, run: Run): void {
    this.text += text;
    run.allowSize(this.text.length);
  }

  insert(value: Value, run: Run): void {
    this.origin = leastTrusted(this.origin, run.origin);
    this.write(printed(value, run), run);
  }

  finish(): string {
    return this.text;
  }
}

/** A template's slots. They are found again only when its own text comes out differently from the last time. */
export class Layout {
  outline = "";
  private texts: readonly string[] = [];
  private slots: Slot[] = [];

  constructor(readonly language: Language) {}

  slotsBetween(texts: readonly string[]): Slot[] {
    if (texts.length !== this.texts.length || texts.some((text, index) => text !== this.texts[index])) {
      this.outline = outlineOf(texts);
      this.slots = this.language.slots(this.outline);
      this.texts = texts;
    }
    return this.slots;
  }
}

/** Keeps values apart from the author's text until all of that is known, then writes each as its slot demands. */
export class EscapedOutput implements Output {
  private readonly texts: string[] = [];
  private readonly inserts: (Insert & { site: Site | undefined })[] = [];
  private current = "";
  private size = 0;

  constructor(private readonly layout: Layout) {}

  write(text: string, run: Run): void {
    this.current += text;
    this.size += text.length;
    run.allowSize(this.size);
  }

  insert(value: Value, run: Run): void {
    const { language } = this.layout;
    const text = printed(value, run);
    const leads = language.trustsLeadingValue && this.inserts.length === 0 && this.current.trim() === "";
    // Null prints as nothing, which would leave a gap in JSON, so only a slot knows how to write it.
    if (leads || (run.origin <= language.trusts && (value !== null || !language.hasNull))) {
      this.write(text, run);
      return;
    }
    this.texts.push(this.current);
    this.current = "";
    this.inserts.push({ value, text, origin: run.origin, encoding: run.encodingOf(value), site: run.site });
    this.size += text.length + 1;
    run.allowSize(this.size);
  }

  finish(run: Run, variables: Variables): string {
    const { texts, inserts, layout } = this;
    if (inserts.length === 0) return this.current;
    texts.push(this.current);
    const slots = layout.slotsBetween(texts);

    let result = texts[0] as string;
    let index = 0;
    for (const insert of inserts) {
      const slot = slots[index++] as Slot;
      run.site = insert.site;
      result += slot.refusal && insert.origin < Origin.data ? insert.text : slot.write(insert, variables);
      result += texts[index];
    }
    layout.language.verify?.(result, layout.outline);
    return result;
  }
}
