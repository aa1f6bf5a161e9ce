import { quoted } from "../literal.ts";

/** A piece of a template's expression. */
export interface Term {
  code: string;
  /** Decides where it needs brackets. */
  form: "single" | "filtered" | "operation";
  /** Set when it is a text that is known now. */
  text?: string;
}

export function single(code: string): Term {
  return { code, form: "single" };
}

export function textTerm(text: string): Term {
  return { ...single(quoted(text)), text };
}

export function operand({ code, form }: Term): string {
  return form === "single" ? code : `(${code})`;
}

export function joined(operator: string, terms: Term[]): Term {
  return { code: terms.map(operand).join(` ${operator} `), form: "operation" };
}

export function filtered(input: Term, name: string, ...args: Term[]): Term {
  const start = input.form === "filtered" ? input.code : operand(input);
  return { code: `${start} | ${name}${args.length > 0 ? argumentList(args) : ""}`, form: "filtered" };
}

/** Calls one of the methods of Java's strings that templates have. */
export function method(input: Term, name: string, ...args: Term[]): Term {
  return single(`${operand(input)}.${name}${argumentList(args)}`);
}

function argumentList(args: Term[]): string {
  return `(${args.map(({ code }) => code).join(", ")})`;
}
