import type { Value } from "../../model/value.ts";
import type { Site } from "../errors.ts";
import { leastTrusted, Origin } from "../origin.ts";
import type { Run } from "../run.ts";
import { type Insert, type Language, outlineOf, type Slot, type Variables } from "./language.ts";

const WORD = /^[\w-]+$/;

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

/** A value, with the author's text before it. */
interface Piece extends Insert {
  before: string;
  site: Site | undefined;
}

/** A template's slots. They are found again only when its own text comes out differently from the last time. */
export class Layout {
  outline = "";
  private texts: readonly string[] = [];
  private slots: Slot[] = [];

  constructor(readonly language: Language) {}

  slotsFor(pieces: readonly Piece[], lastText: string): Slot[] {
    if (!this.fits(pieces, lastText)) {
      const texts = [...pieces.map(({ before }) => before), lastText];
      const outline = outlineOf(texts);
      Object.assign(this, { slots: this.language.slots(outline), outline, texts });
    }
    return this.slots;
  }

  private fits(pieces: readonly Piece[], lastText: string): boolean {
    const { texts } = this;
    if (texts.length !== pieces.length + 1 || texts[pieces.length] !== lastText) return false;
    return pieces.every(({ before }, index) => before === texts[index]);
  }
}

/** Keeps values apart from the author's text until all of that is known, then writes each as its slot demands. */
export class EscapedOutput implements Output {
  private readonly pieces: Piece[] = [];
  private current = "";
  private size = 0;

  constructor(private readonly layout: Layout) {}

  write(text: string, run: Run): void {
    this.current += text;
    this.size += text.length;
    run.allowSize(this.size);
  }

  insert(value: Value, run: Run): void {
    const { origin, site } = run;
    const text = printed(value, run);
    if (this.countsAsText(value, origin)) {
      this.write(text, run);
      return;
    }
    const isPlainWord = this.layout.language.verify !== undefined && (Number.isSafeInteger(value) || WORD.test(text));
    this.pieces.push({ before: this.current, value, text, origin, encoding: run.encodingOf(value), isPlainWord, site });
    this.current = "";
    this.size += text.length + 1;
    run.allowSize(this.size);
  }

  private countsAsText(value: Value, origin: Origin): boolean {
    const { trusts, hasNull, trustsLeadingValue } = this.layout.language;
    if (trustsLeadingValue && this.pieces.length === 0 && this.current.trim() === "") return true;
    // Null prints as nothing, which would leave a gap in JSON, so only a slot knows how to write it.
    return origin <= trusts && !(value === null && hasNull);
  }

  finish(run: Run, variables: Variables): string {
    const { pieces, layout, current } = this;
    if (pieces.length === 0) return current;
    const slots = layout.slotsFor(pieces, current);

    let result = "";
    for (let index = 0; index < pieces.length; index++) {
      const piece = pieces[index] as Piece;
      const slot = slots[index] as Slot;
      run.site = piece.site;
      result += piece.before + (piece.origin < Origin.data && slot.refusal ? piece.text : slot.write(piece, variables));
    }
    result += current;
    const { verify } = layout.language;
    if (verify && !pieces.every(({ isPlainWord }) => isPlainWord)) verify(result, layout.outline);
    return result;
  }
}
