import { Grid3x3, Zap } from "lucide-react";
import type { ReactNode } from "react";
import { useApi } from "../../api/queries.ts";
import type { TimeWindow, TriggerName, WindowSummary } from "../../api/types.ts";
import { LinkButton } from "../../kit/button.tsx";
import { Empty } from "../../kit/empty.tsx";
import { DateFilter } from "../../kit/filters.tsx";
import { Loaded } from "../../kit/loaded.tsx";
import { Card, Page } from "../../kit/page.tsx";
import { useUrlState } from "../../kit/url-state.ts";
import { paths } from "../../shell/paths.ts";
import { formatCount, inWords, wallClock } from "../../text/format.ts";
import { BackfillButton } from "../triggers/backfill-button.tsx";
import { Backfills } from "../triggers/backfills.tsx";
import { Grid, type WindowRange } from "./grid.tsx";
import { WindowDetails } from "./window-details.tsx";

const STATES: TimeWindow["state"][] = [
  "SUCCESS",
  "FAILED",
  "RUNNING",
  "RETRYING",
  "WAITING",
  "PENDING",
  "CANCELLED",
  "UPCOMING",
];
const LISTED = 12;

export function WindowsPage({ name }: { name: TriggerName }): ReactNode {
  const url = useUrlState();
  const range = { ...name, start: url.get("from"), end: url.get("to") };
  const query = useApi("windows.summary", range, { keepLast: true });
  const trigger = useApi("triggers.get", name, { poll: false }).data;
  const actions = (
    <>
      <LinkButton href={paths.trigger(name)} icon={Zap}>
        Trigger
      </LinkButton>
      {trigger && <BackfillButton name={name} trigger={trigger} />}
    </>
  );
  return (
    <Page
      title={name.triggerId}
      trail={[
        ["Windows", "/windows"],
        [`${name.namespace} / ${name.flowId}`, paths.flow(name)],
      ]}
      description={query.data?.inWords}
      actions={actions}
    >
      <Backfills name={name} />
      <div className="row">
        <DateFilter name="from" label="From" />
        <DateFilter name="to" label="To" />
        {query.data && <Legend counts={query.data.counts} />}
      </div>
      <Loaded query={query}>{(summary) => <Windows name={name} range={range} summary={summary} />}</Loaded>
    </Page>
  );
}

function Windows({
  name,
  range,
  summary,
}: {
  name: TriggerName;
  range: WindowRange;
  summary: WindowSummary;
}): ReactNode {
  const url = useUrlState();
  const at = url.get("at");
  const [state] = url.among("state", STATES);
  // Of the windows up to the chosen one, it is the newest, and their number gives its place in the grid.
  const upToChosen = useApi(
    "windows.list",
    { ...range, end: at, size: 1 },
    { enabled: at !== undefined, keepLast: true },
  );
  const chosen = at ? upToChosen.data : undefined;
  if (summary.runs.length === 0) {
    return (
      <Card>
        <Empty icon={Grid3x3} title="There are no windows in this time">
          Clear From and To to see them all.
        </Empty>
      </Card>
    );
  }
  return (
    <div className="split side-last">
      <Card flush>
        <Grid
          range={range}
          summary={summary}
          chosen={chosen && chosen.total - 1}
          onChoose={(start) => url.set({ at: start })}
        />
      </Card>
      <div className="stack">
        <WindowDetails name={name} window={chosen?.results[0]} timezone={summary.timezone} />
        {state && <InState range={range} state={state} />}
      </div>
    </div>
  );
}

/** Pressing a state lists its windows: the way to find three failures in a year. */
function Legend({ counts }: Pick<WindowSummary, "counts">): ReactNode {
  const url = useUrlState();
  return STATES.filter((state) => counts[state]).map((state) => {
    const isChosen = url.get("state") === state;
    return (
      <button
        key={state}
        type="button"
        className="chip"
        aria-pressed={isChosen}
        onClick={() => url.set({ state: isChosen ? undefined : state })}
      >
        <span className="window-strip">
          <i data-window={state} />
        </span>
        {inWords(state)} <b>{formatCount(counts[state] ?? 0)}</b>
      </button>
    );
  });
}

function InState({ range, state }: { range: WindowRange; state: TimeWindow["state"] }): ReactNode {
  const url = useUrlState();
  const query = useApi("windows.list", { ...range, state: [state], size: LISTED });
  return (
    <Card title={`${inWords(state)}, newest first`} flush>
      <Loaded query={query}>
        {({ results, total }) => (
          <div className="choices">
            {results.map(({ windowStart }) => (
              <button
                key={windowStart}
                type="button"
                aria-pressed={url.get("at") === windowStart}
                onClick={() => url.set({ at: windowStart })}
              >
                {wallClock(windowStart)}
              </button>
            ))}
            {total > LISTED && (
              <small className="pager">And {formatCount(total - LISTED)} more. Set To for older ones.</small>
            )}
          </div>
        )}
      </Loaded>
    </Card>
  );
}
