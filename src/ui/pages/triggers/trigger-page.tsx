import { CalendarOff, Grid3x3, Inbox } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { MASK } from "../../../model/masking.ts";
import { shellWords } from "../../../model/shell-words.ts";
import { POLL, useApi } from "../../api/queries.ts";
import type { Trigger, TriggerName } from "../../api/types.ts";
import { LinkButton } from "../../kit/button.tsx";
import { Code } from "../../kit/code.tsx";
import { Empty } from "../../kit/empty.tsx";
import { Loaded } from "../../kit/loaded.tsx";
import { Notice } from "../../kit/notice.tsx";
import { Card, Facts, Page } from "../../kit/page.tsx";
import { Status } from "../../kit/status.tsx";
import { Table } from "../../kit/table.tsx";
import { Time } from "../../kit/time.tsx";
import { paths } from "../../shell/paths.ts";
import { formatCount, shortType, wallClock } from "../../text/format.ts";
import { EventTable } from "../events/event-table.tsx";
import { hasWindows } from "../windows/has-windows.ts";
import { BackfillButton } from "./backfill-button.tsx";
import { Backfills } from "./backfills.tsx";
import { TestButton } from "./test-button.tsx";
import { PauseButton } from "./trigger-table.tsx";

export function TriggerPage({ name }: { name: TriggerName }): ReactNode {
  const query = useApi("triggers.get", name);
  const trigger = query.data;
  const actions = trigger && (
    <>
      {hasWindows(trigger) && (
        <LinkButton href={paths.windows(name)} icon={Grid3x3}>
          Windows
        </LinkButton>
      )}
      <TestButton name={name} eventSchema={trigger.eventSchema} />
      {trigger.timetable && <BackfillButton name={name} trigger={trigger} />}
      <PauseButton trigger={trigger} />
    </>
  );
  return (
    <Page
      title={name.triggerId}
      trail={[
        ["Triggers", "/triggers"],
        [`${name.namespace} / ${name.flowId}`, paths.flow(name)],
      ]}
      badge={trigger && <Status of={trigger.health} />}
      description={trigger?.description}
      actions={actions}
    >
      <Loaded query={query}>
        {(trigger) => (
          <>
            <Health trigger={trigger} />
            {trigger.webhookUrl && <Webhook url={trigger.webhookUrl} />}
            {trigger.timetable && <Backfills name={name} />}
            {trigger.timetable && <Firings name={name} isPaused={trigger.health === "PAUSED"} />}
            <LatestEvents name={name} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Health({ trigger }: { trigger: Trigger }): ReactNode {
  const { type, timezone, health, lastError, lastErrorAt, failingSince, pausedBecause, warning, lag } = trigger;
  return (
    <>
      {health === "FAILING" && (
        <Notice
          tone="bad"
          title={
            <>
              It began to fail <Time of={failingSince} />
            </>
          }
        >
          {lastError}
        </Notice>
      )}
      {pausedBecause && <Notice tone="warn">{pausedBecause}</Notice>}
      {warning && <Notice tone="warn">{warning}</Notice>}
      <Card>
        <Facts
          across
          facts={{
            Type: shortType(type),
            "Time zone": timezone,
            "Last success": <Time of={trigger.lastSuccess} />,
            "Last event": <Time of={trigger.lastEventAt} />,
            Next: trigger.next && <Time of={trigger.next} />,
            Lag: lag !== undefined && formatCount(lag),
            "Last error": health !== "FAILING" && lastError && (
              <>
                <Time of={lastErrorAt} />: {lastError}
              </>
            ),
          }}
        />
      </Card>
    </>
  );
}

function Webhook({ url }: { url: string }): ReactNode {
  const isMasked = url.endsWith(MASK);
  return (
    <Card title="Webhook URL">
      <Code>{url}</Code>
      {isMasked ? (
        <small>The key at its end is hidden from viewers, and from everyone when it is a secret.</small>
      ) : (
        <Code>{`curl --json '{"hello": "world"}' ${shellWords(url)}`}</Code>
      )}
    </Card>
  );
}

function Firings({ name, isPaused }: { name: TriggerName; isPaused: boolean }): ReactNode {
  const query = useApi("triggers.next", name, { poll: POLL.seldom });
  const empty = (
    <Empty icon={CalendarOff} title="It will not fire again">
      Its end time has passed, or its conditions hold at no coming time.
    </Empty>
  );
  return (
    <Card
      title={isPaused ? "Next firings, once it is resumed" : "Next firings"}
      flush
      actions={<span className="muted">{query.data?.inWords}</span>}
    >
      <Loaded query={query}>
        {({ firings, timezone }) => (
          <Table
            rows={firings}
            keyOf={({ date }) => date}
            empty={empty}
            columns={[
              { title: `Due (${timezone})`, cell: ({ date }) => wallClock(date) },
              firings[0]?.windowStart !== undefined && {
                title: "Window",
                className: "minor",
                cell: ({ windowStart = "", windowEnd = "" }) => `${wallClock(windowStart)} to ${wallClock(windowEnd)}`,
              },
              { title: "When", className: "end", cell: ({ date }) => <Time of={date} /> },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}

function LatestEvents({ name }: { name: TriggerName }): ReactNode {
  const query = useApi("events.search", { ...name, size: 10 });
  const empty = (
    <Empty icon={Inbox} title="No events yet">
      Each is listed here with what became of it. To try the flow now, press Test.
    </Empty>
  );
  return (
    <Card title="Latest events" flush actions={<Link href={paths.events(name)}>All events</Link>}>
      <Loaded query={query}>{({ results }) => <EventTable events={results} empty={empty} />}</Loaded>
    </Card>
  );
}
