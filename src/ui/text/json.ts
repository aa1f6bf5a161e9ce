/** Long, tiny, with an exponent, with a last zero after the point, or minus zero. It may find one inside a string. */
export function mayChangeANumber(json: string): boolean {
  return /[\d.]{16}|\.0{6}|(?:^|[\s:,[])(?:-?[\d.]+[eE]|-?\d+\.\d*0\b|-0\b)/.test(json);
}

/** A number that JavaScript would change, such as a 19-digit id or `5.0`, is written back as it came. */
export function parseExactly(text: string): unknown {
  // A reviver makes parsing about ten times as slow.
  if (!mayChangeANumber(text)) return JSON.parse(text);
  return JSON.parse(text, (_key, value, { source } = {}) =>
    typeof value === "number" && source && source !== String(value) ? JSON.rawJSON(source) : value,
  );
}

/** For JSON that a person typed into the field with this label. */
export function parseTyped(label: string, text: string): unknown {
  try {
    return parseExactly(text);
  } catch (error) {
    throw new Error(`${label} is not JSON: ${(error as Error).message}.`);
  }
}

export function prettyJson(value: unknown): string {
  return JSON.stringify(value, null, 2);
}

export function asText(value: unknown): string {
  return typeof value === "string" ? value : prettyJson(value);
}
