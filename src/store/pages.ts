/** One row may hold a whole request body, so a job that reads events asks for their sizes first, and takes this much. */
export const EVENT_BYTES_AT_ONCE = 8 * 1024 * 1024;

/** The first rows, up to the one with which they reach `bytes`. */
export function firstWithin<Row extends { size: number }>(rows: Row[], bytes: number): Row[] {
  let total = 0;
  for (const [index, { size }] of rows.entries()) {
    total += size;
    if (total >= bytes) return rows.slice(0, index + 1);
  }
  return rows;
}
