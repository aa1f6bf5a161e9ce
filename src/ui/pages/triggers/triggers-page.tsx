import type { ReactNode } from "react";
import { SearchFilter, StatusFilter } from "../../kit/filters.tsx";
import { NamespaceFilter } from "../../kit/flow-filters.tsx";
import { Page } from "../../kit/page.tsx";
import { useUrlState } from "../../kit/url-state.ts";
import { TriggerTable } from "./trigger-table.tsx";

const HEALTHS = ["OK", "FAILING", "PAUSED"] as const;

export function TriggersPage(): ReactNode {
  const url = useUrlState();
  return (
    <Page title="Triggers" description="Everything that starts a flow, and whether it is working.">
      <div className="row">
        <SearchFilter label="Search triggers" />
        <NamespaceFilter />
        <StatusFilter name="health" values={HEALTHS} />
      </div>
      <TriggerTable
        filter={{ q: url.get("q"), namespace: url.get("namespace"), health: url.among("health", HEALTHS) }}
      />
    </Page>
  );
}
