import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ComponentType, ReactNode } from "react";
import { Link } from "wouter";
import { isFinal } from "../../../model/states.ts";
import { POLL, queryFor, useApi } from "../../api/queries.ts";
import type { Execution } from "../../api/types.ts";
import { IdLink, Labels } from "../../kit/links.tsx";
import { Loaded } from "../../kit/loaded.tsx";
import { Notice } from "../../kit/notice.tsx";
import { Card, Facts, Page, Tabs } from "../../kit/page.tsx";
import { Status } from "../../kit/status.tsx";
import { Time } from "../../kit/time.tsx";
import { paths } from "../../shell/paths.ts";
import { formatDuration, formatTime, MINUTE, millisecondsOf } from "../../text/format.ts";
import { StartedBy } from "../executions/execution-table.tsx";
import { ExecutionActions } from "./actions.tsx";
import { Gantt } from "./gantt.tsx";
import { LogView } from "./log-view.tsx";
import { Inputs, Outputs } from "./values.tsx";

const TABS = { Timeline: "", Logs: "/logs", Inputs: "/inputs", Outputs: "/outputs" };

/** One that has ended is still watched, since someone else may restart it. */
function pace(execution: Execution | undefined): number {
  if (!execution || isFinal(execution.state.current)) return POLL.seldom;
  return execution.state.current === "RUNNING" || millisecondsOf(execution.state) < MINUTE ? POLL.live : POLL.often;
}

export function ExecutionPage({ id, tab }: { id: string; tab: string | undefined }): ReactNode {
  const query = useApi("executions.get", { id, values: false }, { poll: pace });
  const execution = query.data;
  const trail: [string, string][] = [["Executions", "/executions"]];
  if (execution) trail.push([`${execution.namespace} / ${execution.flowId}`, paths.flow(execution)]);
  return (
    <Page
      title={id}
      trail={trail}
      badge={execution && <Status of={execution.state.current} />}
      actions={execution && <ExecutionActions execution={execution} />}
    >
      <Loaded query={query}>
        {(execution) => (
          <>
            <Summary execution={execution} />
            <Trouble execution={execution} />
            <Tabs base={paths.execution(id)} tabs={TABS} />
            {tab === undefined && <Gantt execution={execution} />}
            {(tab === undefined || tab === "logs") && <LogView execution={execution} tall={tab === "logs"} />}
            {tab === "inputs" && <WithValues of={execution} view={Inputs} />}
            {tab === "outputs" && <WithValues of={execution} view={Outputs} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

interface WithValuesProps {
  of: Execution;
  view: ComponentType<{ execution: Execution }>;
}

/** Values can be many megabytes, so they are asked for again only when a task or the execution has moved on. */
function WithValues({ of: { id, state, taskRunList = [] }, view: View }: WithValuesProps): ReactNode {
  const ended = taskRunList.filter(({ state }) => isFinal(state.current)).length;
  const { queryKey, queryFn } = queryFor("executions.get", { id });
  const query = useQuery({
    queryKey: [...queryKey, state.current, state.endDate, ended],
    queryFn,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return <Loaded query={query}>{(execution) => <View execution={execution} />}</Loaded>;
}

function Summary({ execution }: { execution: Execution }): ReactNode {
  const { id, state, flowRevision, eventId, originalId, labels } = execution;
  return (
    <Card>
      <Facts
        across
        facts={{
          "Started by": <StartedBy execution={execution} />,
          Event: eventId && <IdLink to="event" id={eventId} />,
          Repeats: originalId !== id && <IdLink to="execution" id={originalId} />,
          Started: formatTime(state.startDate, "full"),
          Duration: formatDuration(millisecondsOf(state)),
          Flow: <Link href={`${paths.flow(execution)}/revisions?to=${flowRevision}`}>Revision {flowRevision}</Link>,
          Labels: labels.length > 0 && <Labels of={labels} />,
        }}
      />
    </Card>
  );
}

/** The answer to "why?", ahead of the log. */
function Trouble({ execution: { state, taskRunList = [] } }: { execution: Execution }): ReactNode {
  if (state.current === "SUCCESS") return null;
  const troubled = taskRunList.findLast(
    ({ state, attempts }) => ["FAILED", "RETRYING"].includes(state.current) && attempts.at(-1)?.error,
  );
  if (!troubled) return null;
  const { taskId, attempts, attemptCount, retryDate } = troubled;
  const title = (
    <>
      {taskId} failed{attemptCount > 1 && ` ${attemptCount} times`}
      {retryDate && (
        <>
          . Next attempt: <Time of={retryDate} />
        </>
      )}
    </>
  );
  return (
    <Notice tone={state.current === "FAILED" ? "bad" : "warn"} title={title}>
      {attempts.at(-1)?.error}
    </Notice>
  );
}
