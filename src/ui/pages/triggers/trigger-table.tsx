import { Pause, Play, Zap } from "lucide-react";
import type { ReactNode } from "react";
import { call } from "../../api/client.ts";
import { useApi } from "../../api/queries.ts";
import type { Input } from "../../api/routes.ts";
import type { Trigger } from "../../api/types.ts";
import { ActionButton } from "../../kit/button.tsx";
import { Empty } from "../../kit/empty.tsx";
import { TriggerLink } from "../../kit/links.tsx";
import { ListCard } from "../../kit/list-card.tsx";
import { usePage } from "../../kit/numbered-pager.tsx";
import { Status } from "../../kit/status.tsx";
import { Time } from "../../kit/time.tsx";
import { paths } from "../../shell/paths.ts";
import { formatCount, shortType } from "../../text/format.ts";

export function TriggerTable({ filter }: { filter: Input<"triggers.list"> }): ReactNode {
  const query = useApi("triggers.list", { ...filter, ...usePage() }, { keepLast: true });
  const empty = (
    <Empty icon={Zap} title="No triggers here">
      Add a <code>triggers</code> list to a flow to start it from a file, a webhook, a message or the clock.
    </Empty>
  );
  return (
    <ListCard
      query={query}
      pagesOf="trigger"
      keyOf={paths.trigger}
      empty={empty}
      columns={[
        { title: "Health", className: "state", cell: ({ health }) => <Status of={health} /> },
        { title: "Trigger", className: "wide", cell: (trigger) => <NameAndTrouble trigger={trigger} /> },
        { title: "Type", className: "minor", cell: ({ type }) => <span className="tag">{shortType(type)}</span> },
        { title: "Lag", className: "minor end", cell: ({ lag }) => (lag ? formatCount(lag) : "") },
        { title: "Last event", className: "minor end", cell: ({ lastEventAt }) => <Time of={lastEventAt} /> },
        { title: "Next", className: "end", cell: ({ next }) => <Time of={next} /> },
        {
          title: "Actions",
          head: null,
          className: "minor end",
          cell: (trigger) => <PauseButton trigger={trigger} />,
        },
      ]}
    />
  );
}

function NameAndTrouble({ trigger }: { trigger: Trigger }): ReactNode {
  const { namespace, health, lastError, pausedBecause, warning } = trigger;
  const trouble = health === "FAILING" ? lastError : (pausedBecause ?? warning);
  return (
    <>
      <TriggerLink of={trigger} />
      <small className="clip" title={trouble}>
        {namespace}
        {trouble && <span data-tone={health === "FAILING" ? "bad" : "warn"}> · {trouble}</span>}
      </small>
    </>
  );
}

export function PauseButton({ trigger }: { trigger: Trigger }): ReactNode {
  const { namespace, flowId, triggerId, health, disabledInSource } = trigger;
  const isPaused = health === "PAUSED";
  return (
    <ActionButton
      icon={isPaused ? Play : Pause}
      disabled={disabledInSource}
      done={`${isPaused ? "Resumed" : "Paused"} ${triggerId}.`}
      act={() => call(isPaused ? "triggers.resume" : "triggers.pause", { namespace, flowId, triggerId })}
    >
      {isPaused ? "Resume" : "Pause"}
    </ActionButton>
  );
}
