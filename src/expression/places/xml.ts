import { escapeMarkup } from "../../model/markup.ts";
import { Fault } from "../errors.ts";
import { Origin } from "../origin.ts";
import { AS_WHOLE_BODY, type Insert, isWhole, type Language, refused, restricted, type Slot } from "./language.ts";
import { IN_COMMENT, Scanner } from "./scanner.ts";

/** What XML 1.0 has no way to write, not even as a numbered reference. */
const UNWRITABLE = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u;

function writable({ text }: Insert): string {
  if (!UNWRITABLE.test(text)) return text;
  const fix = 'Remove it first, or send the value with "| base64encode".';
  throw new Fault("The value holds a control character, which XML cannot.", fix, "unsafe");
}

/** A reader would turn `changedSpace` into other white space, so those go as numbered references. */
function escaping(name: string, changedSpace: RegExp): Slot {
  return {
    name,
    write(insert) {
      const escaped = insert.encoding === "xml" ? writable(insert) : escapeMarkup(writable(insert));
      return escaped.replace(changedSpace, (space) => `&#${space.charCodeAt(0)};`);
    },
  };
}

const IN_TEXT = escaping("between tags", /\r/g);
export const IN_ATTRIBUTE = escaping("in an attribute", /[\t\n\r]/g);

const IN_CDATA: Slot = {
  name: "in a CDATA section",
  write(insert) {
    // Nothing can be escaped in a section. It is ended and begun again wherever "]]>" could form, also with its neighbours.
    const text = writable(insert).replace(/(?<=^\]?|\]\])(?=>)|(?<=^|\])$/g, "]]><![CDATA[");
    return text.replaceAll("\r", "]]>&#13;<![CDATA[");
  },
};

const IN_NAME = restricted(
  "in a tag, outside quotes",
  /^[\p{L}\p{N}_.:-]*$/u,
  'Put an attribute\'s value in quotes, or add "| raw" if the value is meant to be XML.',
);
const IN_REFERENCE = refused('in a reference that begins with "&"', "Write &amp; for an ampersand.");
const IN_DECLARATION = refused('in a DOCTYPE, or after another "<!"', 'Write it out, or add "| raw".');

/** What XML and HTML share. */
export abstract class MarkupScanner extends Scanner {
  scan(): Slot[] {
    while (!this.ended) {
      if (this.match(/<!--[\s\S]*?(?:-->|$)/y, IN_COMMENT)) continue;
      if (this.section()) continue;
      if (this.take("<!")) this.overruling(IN_DECLARATION, () => this.tag());
      else if (this.take("<")) this.tag();
      else this.character(IN_TEXT);
    }
    return this.slots;
  }

  /** Passes a stretch in which tags mean nothing, if one begins here. */
  protected abstract section(): boolean;

  /** After its "<". */
  protected tag(): void {
    while (!this.ended && !this.take(">")) {
      const quote = this.match(/["']/y);
      if (quote) this.attributeValue(quote);
      else this.step(IN_NAME);
    }
  }

  protected attributeValue(quote: string): void {
    while (!this.ended && !this.take(quote)) this.character(IN_ATTRIBUTE);
  }

  private character(slot: Slot): void {
    if (!this.match(/&#?\w*\0/y, IN_REFERENCE)) this.step(slot);
  }
}

class XmlScanner extends MarkupScanner {
  protected override section(): boolean {
    return this.match(/<!\[CDATA\[[\s\S]*?(?:\]\]>|$)/y, IN_CDATA) !== undefined;
  }
}

export function markup(Reader: new (outline: string) => MarkupScanner): Language {
  return {
    slots: (outline) => (isWhole(outline) ? [AS_WHOLE_BODY] : new Reader(outline).scan()),
    trusts: Origin.raw,
    splitsLeadingJoin: true,
  };
}

export const xml: Language = markup(XmlScanner);
