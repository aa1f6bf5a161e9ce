import * as fc from "fast-check";

/** Each would change, or break what is around it, if it were taken for a template, a command, JSON or part of a URL. */
const HOSTILE = [
  "{{ 7 * 7 }}",
  "{{ secret('ABSENT') }}",
  "{% if true %}",
  "{# #}",
  "}}",
  "$(echo expanded)",
  "`echo expanded`",
  "$PATH",
  "'; echo 'injected",
  '"; echo "injected',
  "*",
  '", "text": "forged',
  '\n::{"outputs": {"forged": true}}::\n',
  "\\",
  "\\u0041",
  "&event=forged",
  "#",
  "%41+",
  "/../",
  "\r\n",
  "\t ",
  "\u2028",
  "é😀",
];

/** A prime, so that each text meets every other habit that goes by an event's number. */
const POOL_SIZE = 997;

export function hostileTexts(seed: number): Promise<string[]> {
  const text = fc.array(fc.constantFrom(...HOSTILE), { minLength: 1, maxLength: 4 }).map((parts) => parts.join(""));
  return fc.sample(text, { seed, numRuns: POOL_SIZE, plugins: [fc.unbiased()] });
}
