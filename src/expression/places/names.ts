import { Fault } from "../errors.ts";
import { Origin } from "../origin.ts";
import { everyHole, type Language, type Slot } from "./language.ts";

function oneLine(holder: string): Slot {
  return {
    name: `in ${holder}`,
    write({ text }) {
      if (!/[\r\n\0]/.test(text)) return text;
      const fix = 'Remove it first, for example with "| trim".';
      throw new Fault(`The value holds a line break or a NUL, which ${holder} cannot.`, fix, "unsafe");
    },
  };
}

export const header: Language = { slots: everyHole(oneLine("a header")), trusts: Origin.service };

/** How many times the path starts from the root or goes up a folder. */
function waysOut(path: string): number {
  return path.match(/^[/\\]|(?<=^|[/\\])\.\.(?=$|[/\\])/g)?.length ?? 0;
}

export const fileName: Language = {
  slots: everyHole(oneLine("a file name")),
  trusts: Origin.service,
  verify(text, outline) {
    if (waysOut(text) <= waysOut(outline)) return;
    const problem = 'A value makes the file name begin with "/" or hold "..", so it could leave the working directory.';
    throw new Fault(problem, "Use only its last part, as in \"| split('/') | last\".", "unsafe");
  },
};
