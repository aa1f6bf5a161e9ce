import { Grid3x3 } from "lucide-react";
import type { ReactNode } from "react";
import { POLL, useApi } from "../../api/queries.ts";
import type { Trigger } from "../../api/types.ts";
import { Empty } from "../../kit/empty.tsx";
import { TriggerLink } from "../../kit/links.tsx";
import { ListCard } from "../../kit/list-card.tsx";
import { usePage } from "../../kit/numbered-pager.tsx";
import { Page } from "../../kit/page.tsx";
import { Status } from "../../kit/status.tsx";
import { Time } from "../../kit/time.tsx";
import { paths } from "../../shell/paths.ts";
import { formatCount, inWords, wallClock } from "../../text/format.ts";
import { WINDOW_TYPE } from "./has-windows.ts";

const LATEST = 30;

export function WindowTriggersPage(): ReactNode {
  const query = useApi("triggers.list", { q: WINDOW_TYPE, ...usePage() }, { poll: POLL.seldom });
  const empty = (
    <Empty icon={Grid3x3} title="No flow has windows">
      Give a flow a <code>{WINDOW_TYPE}</code> to run it once for each hour or day of data, with none left out.
    </Empty>
  );
  return (
    <Page title="Windows" description="Flows that run once for each span of time. Open one to see every window.">
      <ListCard
        query={query}
        pagesOf="trigger"
        keyOf={paths.trigger}
        empty={empty}
        columns={[
          { title: "Health", className: "state", cell: ({ health }) => <Status of={health} /> },
          {
            title: "Trigger",
            className: "wide",
            cell: (trigger) => <TriggerLink of={trigger} href={paths.windows(trigger)} />,
          },
          { title: "Latest windows", className: "minor", cell: (trigger) => <Latest trigger={trigger} /> },
          { title: "Due, not started", className: "minor end", cell: ({ lag = 0 }) => formatCount(lag) },
          { title: "Next", className: "end", cell: ({ next }) => <Time of={next} /> },
        ]}
      />
    </Page>
  );
}

function Latest({ trigger: { namespace, flowId, triggerId } }: { trigger: Trigger }): ReactNode {
  const { data } = useApi("windows.list", { namespace, flowId, triggerId, size: LATEST }, { poll: POLL.seldom });
  return (
    <span className="window-strip">
      {data?.results.toReversed().map(({ windowStart, state }) => (
        <i key={windowStart} data-window={state} title={`${wallClock(windowStart)}: ${inWords(state)}`} />
      ))}
    </span>
  );
}
