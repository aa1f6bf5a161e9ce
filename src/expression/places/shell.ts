import { Origin } from "../origin.ts";
import { AFTER_BACKSLASH } from "./json.ts";
import { HOLE, type Language, type Slot } from "./language.ts";
import { IN_COMMENT, Scanner } from "./scanner.ts";
import { fromProgram, interpreterOfInput, judge, type Word } from "./shell-commands.ts";
import {
  AFTER_DOLLAR,
  IN_ARITHMETIC,
  IN_DOLLAR_QUOTES,
  IN_DOUBLE_QUOTES,
  IN_HERE_DOCUMENT,
  IN_QUOTED_HERE_DOCUMENT,
  IN_SINGLE_QUOTES,
  UNQUOTED,
  unsafe,
} from "./shell-slots.ts";

const BLANK = /(?:[ \t]|\\\n)+/y;
const COMMENT = /#[^\n]*/y;
const SEPARATOR = /;;&?|;&|&&|\|\||\|&?|[;&\n]/y;
const REDIRECTION = /\d*(?:<<<|<<-?|[<>]&|<>|>>|>\||[<>](?!\())|&>>?/y;
const SUBSCRIPT = /[A-Za-z_]\w*\[[^\]\n]*\](?=\+?=)/y;
const LINE = /[^\n]*\n?/y;
const ENDS_WORD = " \t\n;&|<>()";

interface Command {
  words: Word[];
  /** The holes whose values may reach its standard input. */
  input: number[];
  /** The command that its output is piped to. */
  next?: Command;
}

interface HereDocument {
  delimiter: string;
  quoted: boolean;
  stripsTabs: boolean;
  command: Command;
}

/** Follows the grammar that sh and bash share, and bash's additions, as far as it decides what becomes of a value. */
class ShellScanner extends Scanner {
  private readonly commands: Command[] = [];
  private waitingDocuments: HereDocument[] = [];
  private inBackticks = false;

  scan(): Slot[] {
    this.script("");
    for (const command of this.commands) this.refuseWhatIsRun(command);
    return this.slots;
  }

  private refuseWhatIsRun({ words, input, next }: Command): void {
    for (const { unsafeWords, slot } of judge(words))
      this.refuse(
        unsafeWords.flatMap(({ holes }) => holes),
        slot,
      );
    const interpreter = interpreterOfInput(words);
    if (interpreter) this.refuse(input, unsafe(`in the source that ${interpreter} reads`));
    if (next && /^(?:echo|printf|cat)$/.test(fromProgram(words)[0]?.text ?? "")) {
      next.input = [...next.input, ...input, ...words.flatMap(({ holes }) => holes)];
    }
  }

  private refuse(holes: number[], slot: Slot): void {
    for (const hole of holes) if (this.slots[hole] !== IN_COMMENT) this.slots[hole] = slot;
  }

  private newCommand(): Command {
    const command = { words: [], input: [] };
    this.commands.push(command);
    return command;
  }

  /** Commands, up to and including `closer`. */
  private script(closer: string): void {
    let command = this.newCommand();
    while (!this.ended && !(closer && this.take(closer))) {
      if (this.match(BLANK) || this.match(COMMENT, IN_COMMENT) || this.redirection(command)) continue;
      const separator = this.match(SEPARATOR);
      if (separator) command = this.afterSeparator(separator, command);
      else if (this.take("((")) this.arithmetic("(", ")", 2);
      else if (this.take("(")) command = this.subshell();
      else if (this.take(")")) command = this.newCommand();
      else command = this.addWord(command);
    }
  }

  private afterSeparator(separator: string, command: Command): Command {
    if (separator === "\n") this.hereDocuments();
    // A pipeline may go on after a line break.
    if (separator === "\n" && command.words.length === 0) return command;
    const next = this.newCommand();
    if (separator === "|" || separator === "|&") command.next = next;
    if (/^;./.test(separator)) this.casePatterns();
    return next;
  }

  private subshell(): Command {
    this.script(")");
    return this.newCommand();
  }

  private addWord(command: Command): Command {
    const { words } = command;
    const word = this.word();
    words.push(word);
    if (word.text === "[[" && fromProgram(words).length === 1) this.wordsUntil("]]", words);
    if (word.text !== "in" || words.at(-3)?.text !== "case") return command;
    this.casePatterns();
    return this.newCommand();
  }

  /** The inside of `[[ ]]`, where `&&`, `<` and parentheses do not end the command. */
  private wordsUntil(last: string, words: Word[]): void {
    while (!this.ended && words.at(-1)?.text !== last) {
      if (!this.match(/[\s;&|<>()]+|\\\n/y)) words.push(this.word());
    }
  }

  /** Up to the `)` that ends a branch's patterns, which closes nothing else. */
  private casePatterns(): void {
    while (!this.ended && !this.take(")") && !this.match(/esac(?![^\s;&|)`])/y)) {
      if (!this.match(/[\s;&|<>(]+/y) && !this.match(COMMENT, IN_COMMENT)) this.word();
    }
  }

  private redirection(command: Command): boolean {
    const operator = this.match(REDIRECTION)?.replace(/^\d+/, "");
    if (operator === undefined) return false;
    this.match(BLANK);
    const start = this.at;
    const { text, holes } = this.word(true);
    if (operator === "<<" || operator === "<<-") {
      const quoted = /['"\\]/.test(this.outline.slice(start, this.at));
      this.waitingDocuments.push({ delimiter: text, quoted, stripsTabs: operator === "<<-", command });
      this.refuse(holes, unsafe("a here-document's delimiter"));
    } else if (operator === "<<<") {
      command.input = command.input.concat(holes);
    } else if (operator.endsWith("&")) {
      // Bash expands the word after >& twice.
      this.refuse(holes, unsafe(`after ${operator}`));
    }
    return true;
  }

  private hereDocuments(): void {
    const documents = this.waitingDocuments;
    this.waitingDocuments = [];
    for (const { delimiter, quoted, stripsTabs, command } of documents) {
      const first = this.slots.length;
      while (!this.ended && !this.takeLine(delimiter, stripsTabs)) {
        if (quoted) this.match(LINE, IN_QUOTED_HERE_DOCUMENT);
        else this.expandingText("\n", IN_HERE_DOCUMENT);
      }
      command.input = command.input.concat(this.holesFrom(first));
    }
  }

  private takeLine(wanted: string, stripsTabs: boolean): boolean {
    const start = this.at;
    const line = (this.match(LINE) ?? "").replace("\n", "");
    if (!line.includes(HOLE) && (stripsTabs ? line.replace(/^\t+/, "") : line) === wanted) return true;
    this.at = start;
    return false;
  }

  private holesFrom(first: number): number[] {
    return Array.from({ length: this.slots.length - first }, (_, index) => first + index);
  }

  private word(mayBeEmpty = false): Word {
    const first = this.slots.length;
    const start = this.at;
    let text = this.match(SUBSCRIPT, IN_ARITHMETIC)?.replaceAll(HOLE, "") ?? "";
    while (!this.ended) {
      if (this.match(/[<>]\(/y)) this.script(")");
      else if (text.endsWith("=") && this.take("(")) this.arrayItems();
      else if (ENDS_WORD.includes(this.outline.charAt(this.at)) || (this.inBackticks && this.sees("`"))) break;
      else text += this.wordPart();
    }
    // Only a script that no shell would accept has a token that nothing takes.
    if (this.at === start && !mayBeEmpty) this.at++;
    return { text, holes: this.holesFrom(first) };
  }

  private arrayItems(): void {
    while (!this.ended && !this.take(")")) {
      const skipped =
        this.match(/\s+/y) ?? this.match(COMMENT, IN_COMMENT) ?? this.match(/\[[^\]\n]*\](?==)/y, IN_ARITHMETIC);
      if (!skipped) this.word();
    }
  }

  private wordPart(): string {
    if (this.take("'")) return this.match(/[^']*'?/y, IN_SINGLE_QUOTES)?.replace("'", "") ?? "";
    if (this.take("$'")) return this.dollarQuotes();
    if (this.take('"')) return this.expandingText('"', IN_DOUBLE_QUOTES);
    return this.expansion() ?? this.step(UNQUOTED);
  }

  private dollarQuotes(): string {
    let text = "";
    while (!this.ended && !this.take("'")) text += this.step(this.take("\\") ? AFTER_BACKSLASH : IN_DOLLAR_QUOTES);
    return text;
  }

  /** Text in which `$` and backticks still work, up to and including `closer`. */
  private expandingText(closer: string, slot: Slot): string {
    let text = "";
    while (!this.ended && !this.take(closer)) text += this.expansion() ?? this.step(slot);
    return text;
  }

  /** Passes whatever begins with a backslash, `$` or a backtick. What it will expand to is not known, and reads as "$". */
  private expansion(): string | undefined {
    if (this.take("\\")) return this.step(AFTER_BACKSLASH).replace("\n", "");
    if (this.take("$((")) this.arithmetic("(", ")", 2);
    else if (this.take("$[")) this.arithmetic("[", "]", 1);
    else if (this.take("$(")) this.substitution(")");
    else if (this.take("`")) this.substitution("`");
    else if (this.take("${")) this.parameter();
    else if (!this.match(/\$[$#\0]/y, AFTER_DOLLAR)) return undefined;
    return "$";
  }

  private substitution(closer: string): void {
    const { inBackticks } = this;
    this.inBackticks = closer === "`";
    this.script(closer);
    this.inBackticks = inBackticks;
  }

  /** `${name:-value}` takes a value. Elsewhere between the braces it would be a name, a pattern or arithmetic. */
  private parameter(): void {
    const takesValue = this.match(/\w+:?[-=+?](?=[^'}]*\})/y) !== undefined;
    const scan = (): void => {
      while (!this.ended && !this.take("}")) this.wordPart();
    };
    if (takesValue) scan();
    else this.overruling(unsafe("inside ${...}"), scan);
  }

  private arithmetic(opener: string, closer: string, depth: number): void {
    this.overruling(IN_ARITHMETIC, () => {
      for (let open = depth; open > 0 && !this.ended;) {
        if (this.take(opener)) open++;
        else if (this.take(closer)) open--;
        else this.wordPart();
      }
    });
  }
}

export const shell: Language = { slots: (outline) => new ShellScanner(outline).scan(), trusts: Origin.raw };
