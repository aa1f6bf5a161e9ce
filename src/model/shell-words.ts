/** Each text as one word of POSIX shell source. */
export function shellWords(...texts: string[]): string {
  return texts.map((text) => `'${text.replaceAll("'", "'\\''")}'`).join(" ");
}
