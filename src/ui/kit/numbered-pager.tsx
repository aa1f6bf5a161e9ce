import { ChevronLeft, ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { counted } from "../text/format.ts";
import { Button } from "./button.tsx";
import { useUrlState } from "./url-state.ts";

const SIZE = 100;

export function usePage(): { page: number; size: number } {
  return { page: Number(useUrlState().get("page") ?? 1), size: SIZE };
}

/** For lists in the order of their names. */
export function NumberedPager({ noun, total }: { noun: string; total: number }): ReactNode {
  const url = useUrlState();
  const { page } = usePage();
  const turn = (by: number): void => url.set({ page: String(page + by) });
  if (total <= SIZE && page === 1) return null;
  return (
    <div className="pager">
      <span className="muted">
        {counted(total, noun)}, page {page} of {Math.ceil(total / SIZE)}
      </span>
      <div className="row">
        <Button icon={ChevronLeft} aria-label="Previous page" disabled={page === 1} onClick={() => turn(-1)} />
        <Button icon={ChevronRight} aria-label="Next page" disabled={page * SIZE >= total} onClick={() => turn(1)} />
      </div>
    </div>
  );
}
