import type { Particulars } from "../model/execution.ts";
import { SEALED_PREFIX } from "../model/template.ts";

const LARGE_LENGTH = 16_384;

/**
 * What lists read in place of large particulars, or a page of fifty executions would load fifty sets of inputs.
 * Null for the usual ones, and for any with SECRET inputs, by which their labels are masked.
 */
export function briefOf(particulars: string | undefined): string | null {
  if (particulars === undefined || particulars.length < LARGE_LENGTH) return null;
  if (particulars.includes(SEALED_PREFIX)) return null;
  const { labels, startedBy, originalId, parent }: Particulars = JSON.parse(particulars);
  return JSON.stringify({ labels, startedBy, originalId, parent });
}
