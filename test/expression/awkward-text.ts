import * as fc from "fast-check";

const MARKS = [
  ..."'\"`\\$(){}[]<>|&;#*?~!%/:=@ \t\n\r.-",
  "'''",
  '"""',
  "${HOME}",
  "$(echo run)",
  "{{ 1 }}",
  "\nEOF\n",
  "\u2028",
  "é",
  "😀",
  "\x01",
  "\x7f",
  "a",
  "1",
];

/** Text made of what means something in one language or another, and of anything else. */
export async function awkwardTexts(count: number, extraMarks: string[] = []): Promise<string[]> {
  const marks = [...MARKS, ...extraMarks];
  const anyText = fc.string({ unit: "binary" }).filter((text) => !text.includes("\0"));
  const text = fc.oneof(
    { weight: 4, arbitrary: fc.string({ unit: fc.constantFrom(...marks) }) },
    { weight: 1, arbitrary: anyText },
  );
  return ["", ...marks, ...(await fc.sample(text, { numRuns: count, seed: 11 }))];
}
