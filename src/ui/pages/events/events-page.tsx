import { Inbox } from "lucide-react";
import type { ReactNode } from "react";
import { OUTCOMES } from "../../../model/event.ts";
import { useApi } from "../../api/queries.ts";
import { LinkButton } from "../../kit/button.tsx";
import { Empty } from "../../kit/empty.tsx";
import { StatusFilter } from "../../kit/filters.tsx";
import { HistoryFilters, hasAny, PAGE_SIZE, Pager, useHistoryFilter } from "../../kit/history.tsx";
import { Loaded } from "../../kit/loaded.tsx";
import { Card, Page } from "../../kit/page.tsx";
import { useUrlState } from "../../kit/url-state.ts";
import { EventTable } from "./event-table.tsx";
import { WhyBox } from "./why-box.tsx";

export function EventsPage(): ReactNode {
  const url = useUrlState();
  const filter = { ...useHistoryFilter(), outcome: url.among("outcome", OUTCOMES) };
  const query = useApi("events.search", { ...filter, before: url.get("before"), size: PAGE_SIZE }, { keepLast: true });
  const empty = hasAny(filter) ? (
    <Empty icon={Inbox} title="No event matches" action={<LinkButton href="/events">Clear the filters</LinkButton>}>
      If a file should have caused one, ask about its address above.
    </Empty>
  ) : (
    <Empty icon={Inbox} title="No events yet" action={<LinkButton href="/triggers">See the triggers</LinkButton>}>
      Every file, request, message and tick that a trigger sees is listed here, also those that started nothing.
    </Empty>
  );
  return (
    <Page title="Events" description="Everything that the triggers saw, and what became of it.">
      <WhyBox />
      <HistoryFilters search="Search subjects and payloads" />
      <StatusFilter name="outcome" values={OUTCOMES} />
      <Loaded query={query}>
        {(page) => (
          <Card flush>
            <EventTable events={page.results} empty={empty} />
            <Pager noun="event" page={page} />
          </Card>
        )}
      </Loaded>
    </Page>
  );
}
