import { decodingsOf, unescaped } from "./decodings.ts";
import { COMMAND_START } from "./lines.ts";

const COMMAND_END = "}::";
/** How much of a command is compared. */
const WINDOW = 1024;
const MAX_REMEMBERED = 10_000;

/** Every command has `outputs`, so data that holds just that word in quotes says nothing about a line. */
const JSON_KEY = /[,{]\s*"(?!outputs")[^"]*"\s*:/;

export interface Findings {
  commands: string[];
  fragments: string[];
}

/**
 * The data that a script was given: the values in its templates and the files copied in. Scripts print commands in
 * plain text, with nothing to sign them, so a command is told from an echo by whether this data could have supplied it.
 */
export class GivenData {
  private readonly texts: string[] = [];
  /** The fingerprints of the commands that lie whole in the data. */
  private readonly commands: Set<string>;
  /** Values that would add a key to a command that the author wrote around them. */
  private readonly fragments: Set<string>;

  constructor(earlier?: Findings) {
    this.commands = new Set(earlier?.commands);
    this.fragments = new Set(earlier?.fragments);
  }

  readonly addText = (text: string): void => {
    this.texts.push(text);
  };

  /** Passes a file's bytes through, noting the commands in them. */
  async *addFile(content: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    let overlap = "";
    for await (const chunk of content) {
      const text = overlap + chunk.toString("latin1");
      this.noteCommands(unescaped(text));
      overlap = text.slice(-6 * WINDOW);
      yield chunk;
    }
  }

  couldHaveWritten(line: string): boolean {
    const findings = this.findings();
    if (!findings) return false;
    if (findings.commands.length >= MAX_REMEMBERED) return true;

    const plain = unescaped(line);
    const print = fingerprint(plain);
    const compact = withoutSpace(plain);
    return (
      findings.commands.some((command) => print.startsWith(command)) ||
      findings.fragments.some((fragment) => compact.includes(fragment))
    );
  }

  /** Undefined for harmless data. Values are searched only now, since most scripts print no command. */
  findings(): Findings | undefined {
    for (const text of this.texts.splice(0)) {
      const plain = unescaped(text);
      this.noteCommands(plain);
      if (JSON_KEY.test(plain) && !isJson(text)) this.fragments.add(withoutSpace(plain));
    }
    if (this.commands.size + this.fragments.size === 0) return undefined;
    return { commands: [...this.commands], fragments: [...this.fragments] };
  }

  private noteCommands(text: string): void {
    for (const decoded of decodingsOf(text, WINDOW)) this.notePlainCommands(decoded);
  }

  private notePlainCommands(text: string): void {
    let start = text.indexOf(COMMAND_START);
    while (start !== -1 && this.commands.size < MAX_REMEMBERED) {
      const window = text.slice(start, start + WINDOW);
      if (window.length === WINDOW || window.includes(COMMAND_END)) this.commands.add(fingerprint(window));
      start = text.indexOf(COMMAND_START, start + 1);
    }
  }
}

/** Letters and digits up to the command's end: what survives quoting as JSON, CSV or a shell word. */
function fingerprint(command: string): string {
  const end = command.indexOf(COMMAND_END);
  const letters = (end === -1 ? command : command.slice(0, end)).replace(/[^a-z\d]/gi, "");
  return end === -1 ? letters : `${letters}.`;
}

function withoutSpace(text: string): string {
  return text.replace(/\s+/g, "");
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
