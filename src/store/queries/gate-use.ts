import type { Reader } from "../dialect.ts";

export async function isGateHeld(read: Reader, id: string): Promise<boolean> {
  const rows = await read.query("SELECT 1 FROM gates WHERE id = :id AND used > 0", { id });
  return rows.length > 0;
}
