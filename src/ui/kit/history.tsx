// What the lists of executions, events and changes have in common.
import { ChevronRight, ChevronsLeft } from "lucide-react";
import type { ReactNode } from "react";
import type { Input } from "../api/routes.ts";
import { counted, formatTime } from "../text/format.ts";
import { Button } from "./button.tsx";
import { DateFilter, LinkedFilter, SearchFilter } from "./filters.tsx";
import { FlowFilter, NamespaceFilter } from "./flow-filters.tsx";
import { useUrlState } from "./url-state.ts";

export const PAGE_SIZE = 50;

type HistoryFilter = Pick<Input<"events.search">, "namespace" | "flowId" | "triggerId" | "q" | "startDate" | "endDate">;

/** The API would read a bare date in UTC, but the lists show the browser's own days. */
function onLocalDay(day: string | undefined, time: string): string | undefined {
  return day && (new Date(`${day}T${time}`).toJSON() ?? day);
}

export function useHistoryFilter(): HistoryFilter {
  const { get } = useUrlState();
  return {
    namespace: get("namespace"),
    flowId: get("flowId"),
    triggerId: get("triggerId"),
    q: get("q"),
    startDate: onLocalDay(get("from"), "00:00"),
    endDate: onLocalDay(get("to"), "23:59:59.999"),
  };
}

export function hasAny(filter: object): boolean {
  return Object.values(filter).some((value) => value?.length > 0);
}

export function HistoryFilters({ search }: { search: string }): ReactNode {
  return (
    <div className="row">
      <SearchFilter label={search} />
      <NamespaceFilter />
      <FlowFilter />
      <DateFilter name="from" label="From" />
      <DateFilter name="to" label="To" />
      <LinkedFilter name="triggerId" label="Trigger" />
      <LinkedFilter name="labels" label="Label" />
    </div>
  );
}

interface PagerProps {
  noun: string;
  page: { results: { id: string }[]; total: number; totalCapped: boolean; since?: string };
}

/** Pages by the last id, so that rows do not shift while new ones arrive. */
export function Pager({ noun, page: { results, total, totalCapped, since } }: PagerProps): ReactNode {
  const url = useUrlState();
  const isFirst = !url.get("before");
  if (isFirst && total === 0 && !since) return null;
  return (
    <div className="pager">
      <span className="muted">
        {totalCapped && "Over "}
        {counted(total, noun)}
        {!isFirst && " from here back"}
        {since && `, searched since ${formatTime(since, "day")}. Set From to look further back.`}
      </span>
      <div className="row">
        <Button icon={ChevronsLeft} disabled={isFirst} onClick={() => url.set({})}>
          Newest
        </Button>
        <Button disabled={total <= results.length} onClick={() => url.set({ before: results.at(-1)?.id })}>
          Older <ChevronRight />
        </Button>
      </div>
    </div>
  );
}
