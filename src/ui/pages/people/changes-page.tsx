import { History } from "lucide-react";
import type { ReactNode } from "react";
import { POLL, useApi } from "../../api/queries.ts";
import { Empty } from "../../kit/empty.tsx";
import { PAGE_SIZE, Pager } from "../../kit/history.tsx";
import { Loaded } from "../../kit/loaded.tsx";
import { Card, Page } from "../../kit/page.tsx";
import { Table } from "../../kit/table.tsx";
import { Time } from "../../kit/time.tsx";
import { useUrlState } from "../../kit/url-state.ts";

export function ChangesPage(): ReactNode {
  const before = useUrlState().get("before");
  const query = useApi("audit.list", { before, size: PAGE_SIZE }, { poll: POLL.seldom, keepLast: true });
  const empty = (
    <Empty icon={History} title="Nothing has been changed">
      Saving a flow, pausing a trigger or adding a user is recorded here.
    </Empty>
  );
  return (
    <Page title="Changes" description="Who changed what. A manual run says on its own page who started it.">
      <Loaded query={query}>
        {(page) => (
          <Card flush>
            <Table
              rows={page.results}
              keyOf={({ id }) => id}
              empty={empty}
              columns={[
                { title: "Who", cell: ({ caller }) => <b>{caller}</b> },
                {
                  title: "Did",
                  cell: ({ operation, confirmed }) => (
                    <>
                      <code>{operation}</code>
                      {confirmed || " (not confirmed)"}
                    </>
                  ),
                },
                { title: "To", className: "wide", cell: ({ subject }) => <span title={subject}>{subject}</span> },
                { title: "When", className: "minor end", cell: ({ date }) => <Time of={date} /> },
              ]}
            />
            <Pager noun="change" page={page} />
          </Card>
        )}
      </Loaded>
    </Page>
  );
}
