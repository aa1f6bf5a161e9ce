import { HOLE, type Slot } from "./language.ts";
import { IN_ARITHMETIC, unsafe } from "./shell-slots.ts";

// Which words of a command are themselves run as code, however well they are quoted.

export interface Word {
  /** Without its quotes. */
  text: string;
  /** The numbers of the holes in it, those inside `$(...)` included. */
  holes: number[];
}

export interface Verdict {
  unsafeWords: Word[];
  slot: Slot;
}

export const KEYWORD = /^(?:if|then|else|elif|fi|while|until|do|done|esac|!|\{|\})$/;
const ASSIGNMENT = /^[A-Za-z_]\w*(?:\[[^\]\0]*\])?\+?=/;
const SHELL = /^(?:ba|da|a|z|k|mk|c|tc|fi)?sh$/;

/** Programs that run another, with those of their options that take a value. */
const LAUNCHERS = new Map([
  ["sudo", /^-[ugCDhpRT]$/],
  ["doas", /^-[uC]$/],
  ["env", /^-[uC]$/],
  ["exec", /^-a$/],
  ["nice", /^-n$/],
  ["timeout", /^-[sk]$/],
  ["xargs", /^-[IndPLsEa]$/],
  ["stdbuf", /^-[ioe]$/],
  ...["command", "builtin", "nohup", "time", "setsid", "busybox", "coproc"].map((name) => [name, /^$/] as const),
]);

/** Interpreters, with the option that is followed by a program's source. */
const INTERPRETERS: [program: RegExp, sourceOption: RegExp][] = [
  [SHELL, /^-[a-z]*c[a-z]*$/],
  [/^(?:su|runuser|flock)$/, /^(?:-[a-z]*c|--command)$/],
  [/^(?:python|pypy)[\d.]*$/, /^-[A-Za-z]*c$/],
  [/^(?:node|nodejs|bun)$/, /^(?:-[ep]+|--eval|--print)$/],
  [/^(?:perl|ruby|Rscript|lua)$/, /^-[A-Za-z]*[eE]$/],
  [/^php$/, /^-r$/],
];

const RUNS_ITS_ARGUMENTS = new Set(["eval", "trap", "alias", "watch"]);
const DECLARES = new Set(["declare", "typeset", "local", "export", "readonly"]);
const TAKES_VARIABLE_NAMES = new Set(["unset", "read"]);
const COMPARES_NUMBERS = /^-(?:eq|ne|lt|le|gt|ge)$/;

function programOf(word: Word | undefined): string {
  return word?.text.slice(word.text.lastIndexOf("/") + 1) ?? "";
}

/** From the name of the program that really runs: past keywords, assignments and launchers such as `sudo`. */
export function fromProgram(words: Word[]): Word[] {
  let valueOption: RegExp | undefined;
  let at = 0;
  for (let word = words[0]; word; word = words[++at]) {
    const { text } = word;
    if (KEYWORD.test(text) || ASSIGNMENT.test(text)) continue;
    if (text === "function" || valueOption?.test(text)) at++;
    else if (LAUNCHERS.has(programOf(word))) valueOption = LAUNCHERS.get(programOf(word));
    else if (!valueOption || !(text.startsWith("-") || isDuration(words, at))) break;
  }
  return words.slice(at);
}

function isDuration(words: Word[], at: number): boolean {
  return /^[\d.]+[smhd]?$/.test(words[at]?.text ?? "") || programOf(words[at - 1]) === "timeout";
}

/** The interpreter that this command starts with no program but what comes on its standard input. */
export function interpreterOfInput(words: Word[]): string | undefined {
  const [name, ...args] = fromProgram(words);
  const program = programOf(name);
  if (!INTERPRETERS.some(([pattern]) => pattern.test(program))) return undefined;
  const first = args.find(
    ({ text }, at) => text === "-s" || !(/^-./.test(text) || /^-[a-z]*o$/.test(args[at - 1]?.text ?? "")),
  );
  const readsInput = first === undefined || ["-", "-s", "/dev/stdin"].includes(first.text);
  return readsInput ? program : undefined;
}

export function judge(words: Word[]): Verdict[] {
  const [name, ...args] = fromProgram(words);
  if (!name) return [];
  const asName: Verdict = { unsafeWords: [name], slot: unsafe("the name of a command") };
  // The holes of `"$(dirname {{ x }})"/run` choose the program as surely as one that stands there itself.
  return [asName, ...judgeArguments(programOf(name), args), ...sourceArguments([name, ...args])];
}

function judgeArguments(program: string, args: Word[]): Verdict[] {
  const asVariable = unsafe("the name of a variable");
  const following = (option: string): Word[] => args.filter((_, at) => args[at - 1]?.text === option);

  if (RUNS_ITS_ARGUMENTS.has(program)) return [{ unsafeWords: args, slot: unsafe(`an argument of ${program}`) }];
  if (program === "let") return [{ unsafeWords: args, slot: IN_ARITHMETIC }];
  if (program === "source" || program === ".")
    return [{ unsafeWords: args.slice(0, 1), slot: unsafe("a file to be run") }];
  if (program === "ssh") {
    const host = args.findIndex(
      ({ text }, at) => !text.startsWith("-") && !/^-[bcDEeFIiJLlmOopQRSWw]$/.test(args[at - 1]?.text ?? ""),
    );
    return [{ unsafeWords: args.slice(host + 1), slot: unsafe("in a command for ssh") }];
  }
  if (/^[gmn]?awk$/.test(program) && !args.some(({ text }) => text === "-f")) {
    const source = args.find(({ text }, at) => !text.startsWith("-") && !/^-[vF]$/.test(args[at - 1]?.text ?? ""));
    return [{ unsafeWords: source ? [source] : [], slot: unsafe("in a program for awk") }];
  }
  if (TAKES_VARIABLE_NAMES.has(program)) {
    return [{ unsafeWords: args.filter((word) => !following("-p").includes(word)), slot: asVariable }];
  }
  if (DECLARES.has(program)) {
    if (args.some(({ text }) => /^-\w*[inaA]/.test(text))) return [{ unsafeWords: args, slot: IN_ARITHMETIC }];
    return [
      { unsafeWords: args.filter(({ text }) => text.includes(HOLE) && !ASSIGNMENT.test(text)), slot: asVariable },
    ];
  }
  const named: Verdict = { unsafeWords: following("-v"), slot: asVariable };
  if (program !== "[[") return ["printf", "test", "["].includes(program) ? [named] : [];
  const operands = args.filter((_, at) =>
    [args[at - 1], args[at + 1]].some((word) => COMPARES_NUMBERS.test(word?.text ?? "")),
  );
  return [named, { unsafeWords: operands, slot: IN_ARITHMETIC }];
}

/** Finds `sh -c SOURCE` anywhere among the words, so also behind `find -exec` or `docker run`. */
function sourceArguments(words: Word[]): Verdict[] {
  return words.flatMap((word, start) => {
    const program = programOf(word);
    const option = INTERPRETERS.find(([pattern]) => pattern.test(program))?.[1];
    if (!option) return [];
    const rest = words.slice(start + 1);
    // What follows a script's name belongs to the script.
    const script = rest.findIndex(({ text }) => text === "-m" || /^[^-].*\.(?:sh|py|[cm]?js|pl|rb)$/.test(text));
    const at = rest.findIndex(({ text }) => option.test(text));
    if (at < 0 || (script >= 0 && script < at)) return [];
    const source = rest.slice(at + 1).find(({ text }) => !/^-[-\w]*$/.test(text));
    return source
      ? [{ unsafeWords: [source], slot: unsafe(`in the source given to ${program} ${rest[at]?.text}`) }]
      : [];
  });
}
