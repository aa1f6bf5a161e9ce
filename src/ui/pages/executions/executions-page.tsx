import { CirclePlay, SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { STATES, type State } from "../../../model/states.ts";
import { POLL, useApi } from "../../api/queries.ts";
import { useRole } from "../../api/session.ts";
import type { Execution } from "../../api/types.ts";
import { LinkButton } from "../../kit/button.tsx";
import { Empty } from "../../kit/empty.tsx";
import { StatusFilter } from "../../kit/filters.tsx";
import { HistoryFilters, hasAny, PAGE_SIZE, Pager, useHistoryFilter } from "../../kit/history.tsx";
import { Loaded } from "../../kit/loaded.tsx";
import { Card, Page } from "../../kit/page.tsx";
import type { Column } from "../../kit/table.tsx";
import { useUrlState } from "../../kit/url-state.ts";
import { BulkActions, type ExecutionFilter } from "./bulk-actions.tsx";
import { ExecutionTable } from "./execution-table.tsx";

const COMMON_STATES: State[] = [
  "QUEUED",
  "RUNNING",
  "RETRYING",
  "PAUSED",
  "SUCCESS",
  "WARNING",
  "FAILED",
  "KILLED",
  "CANCELLED",
];

export function ExecutionsPage(): ReactNode {
  const url = useUrlState();
  const filter = { ...useHistoryFilter(), state: url.among("state", STATES), labels: url.all("labels") };
  const before = url.get("before");
  return (
    <Page title="Executions" description="Every run of every flow, newest first.">
      <HistoryFilters search="Search labels, inputs and outputs" />
      <StatusFilter name="state" values={[...new Set([...COMMON_STATES, ...filter.state])]} />
      <Results filter={filter} before={before} />
    </Page>
  );
}

function Results({ filter, before }: { filter: ExecutionFilter; before: string | undefined }): ReactNode {
  const mayAct = useRole("operator");
  const [ticked, setTicked] = useState<string[]>([]);
  // The list holds still while rows are ticked, or new ones would push them off the page.
  const poll = ticked.length > 0 ? POLL.never : POLL.often;
  const query = useApi(
    "executions.search",
    { ...filter, before, size: PAGE_SIZE, brief: true },
    { poll, keepLast: true },
  );
  const shown = query.data?.results.map(({ id }) => id) ?? [];
  // Nothing is acted on that is out of sight.
  const ids = ticked.filter((id) => shown.includes(id));
  if (ids.length < ticked.length) setTicked(ids);

  const tickColumn: Column<Execution> = {
    title: "Select",
    head: (
      <input
        type="checkbox"
        aria-label="Select all on this page"
        checked={ids.length === shown.length}
        onChange={({ target }) => setTicked(target.checked ? shown : [])}
      />
    ),
    cell: ({ id }) => (
      <input
        type="checkbox"
        aria-label={`Select ${id}`}
        checked={ids.includes(id)}
        onChange={({ target }) => setTicked(target.checked ? [...ids, id] : ids.filter((each) => each !== id))}
      />
    ),
  };

  return (
    <Loaded query={query}>
      {(page) => (
        <Card flush>
          {mayAct && page.total > 0 && (ids.length > 0 || hasAny(filter)) && (
            <BulkActions ids={ids} filter={filter} onDone={() => setTicked([])} />
          )}
          <ExecutionTable
            executions={page.results}
            firstColumn={mayAct && tickColumn}
            empty={<Nothing isFiltered={hasAny(filter)} />}
          />
          <Pager noun="execution" page={page} />
        </Card>
      )}
    </Loaded>
  );
}

function Nothing({ isFiltered }: { isFiltered: boolean }): ReactNode {
  return isFiltered ? (
    <Empty
      icon={SearchX}
      title="No execution matches"
      action={<LinkButton href="/executions">Clear the filters</LinkButton>}
    >
      If you expected a trigger to start one, the Events page says why it did not.
    </Empty>
  ) : (
    <Empty
      icon={CirclePlay}
      title="Nothing has run yet"
      action={<LinkButton href="/flows">Go to the flows</LinkButton>}
    >
      Open a flow and press Run, or wait for one of its triggers to fire.
    </Empty>
  );
}
