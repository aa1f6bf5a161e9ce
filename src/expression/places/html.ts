import { Fault } from "../errors.ts";
import { type Language, refused, type Slot } from "./language.ts";
import { IN_ATTRIBUTE, MarkupScanner, markup } from "./xml.ts";

const USE_ATTRIBUTE = 'Put it in a data- attribute and read it from there, or add "| raw".';
const IN_CODE_ELEMENT = refused("in a script or style element", USE_ATTRIBUTE);
const IN_CODE_ATTRIBUTE = refused("in an attribute that holds code", USE_ATTRIBUTE);

const CODE_ELEMENT = /<(script|style)(?=[\s/>])/iy;
const CODE_ATTRIBUTE = /(?<=[\s/"'](?:on\w+|srcdoc)\s*=\s*["'])/iy;
/** Before a link's scheme is settled. */
const START_OF_LINK = /(?<=[\s/"':](?:href|src|action|formaction|data)\s*=\s*["']\s*)\0/iy;

const BEGINS_LINK: Slot = {
  name: "at the start of a link",
  write(insert, variables) {
    // Browsers overlook white space in a scheme.
    if (!/^(javascript|vbscript):/i.test(insert.text.replace(/\s/g, ""))) return IN_ATTRIBUTE.write(insert, variables);
    throw new Fault("The value is a link that would run a script.", "Begin the link with https:// or /.", "unsafe");
  },
};

/** Parts of a page are programs, in which escaping for markup protects nothing. Nor has HTML any CDATA sections. */
class HtmlScanner extends MarkupScanner {
  protected override section(): boolean {
    const name = this.match(CODE_ELEMENT)?.slice(1);
    if (!name) return false;
    this.tag();
    this.match(new RegExp(`[\\s\\S]*?(?=</${name}[\\s/>]|$)`, "iy"), IN_CODE_ELEMENT);
    return true;
  }

  protected override attributeValue(quote: string): void {
    if (this.match(CODE_ATTRIBUTE) !== undefined) {
      this.overruling(IN_CODE_ATTRIBUTE, () => super.attributeValue(quote));
    } else {
      this.match(/\s*/y);
      this.match(START_OF_LINK, BEGINS_LINK);
      super.attributeValue(quote);
    }
  }
}

/** Also for SVG. */
export const html: Language = markup(HtmlScanner);
