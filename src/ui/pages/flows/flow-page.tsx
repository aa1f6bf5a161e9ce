import { CirclePlay, FileText, Play, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { call } from "../../api/client.ts";
import { POLL, useApi } from "../../api/queries.ts";
import type { Flow, FlowName } from "../../api/types.ts";
import { LinkButton } from "../../kit/button.tsx";
import { FormButton } from "../../kit/dialog.tsx";
import { Empty } from "../../kit/empty.tsx";
import { Loaded } from "../../kit/loaded.tsx";
import { Notice, Problems } from "../../kit/notice.tsx";
import { Card, Page, Tabs } from "../../kit/page.tsx";
import { paths } from "../../shell/paths.ts";
import { FlowEditor, Revisions } from "../editor/lazy.tsx";
import { ExecutionTable } from "../executions/execution-table.tsx";
import { Dashboard, RangeChoice, useOverview } from "../overview/dashboard.tsx";
import { RunForm } from "../run/run-form.tsx";
import { TriggerTable } from "../triggers/trigger-table.tsx";
import { Graph } from "./graph.tsx";

const TABS = { Overview: "", Source: "/source", Graph: "/graph", Triggers: "/triggers", Revisions: "/revisions" };

export function FlowPage({ name, tab }: { name: FlowName; tab: string | undefined }): ReactNode {
  const query = useApi("flows.get", name, { poll: POLL.seldom });
  const flow = query.data;
  return (
    <Page
      title={name.flowId}
      trail={[
        ["Flows", "/flows"],
        [name.namespace, `/flows?namespace=${encodeURIComponent(name.namespace)}`],
      ]}
      badge={flow && <Tags flow={flow} />}
      description={flow?.description}
      actions={flow && <Actions flow={flow} name={name} />}
    >
      <Loaded query={query}>
        {(flow) => (
          <>
            {flow.problems.some(({ severity }) => severity === "error") && (
              <>
                <Notice tone="warn">
                  Its file has errors, so revision {flow.revision}, the last good one, is still running.
                </Notice>
                <Problems problems={flow.problems} />
              </>
            )}
            <Tabs base={paths.flow(name)} tabs={TABS} />
            {tab === undefined && <FlowOverview name={name} />}
            {tab === "source" && <FlowEditor flow={flow} />}
            {tab === "graph" && <Graph outline={flow} />}
            {tab === "triggers" && <TriggerTable filter={name} />}
            {tab === "revisions" && <Revisions flow={flow} />}
            {tab === "run" && <RunForm flow={flow} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Tags({ flow: { revision, disabled, file } }: { flow: Flow }): ReactNode {
  return (
    <>
      <span className="tag">Revision {revision}</span>
      {disabled && <span className="tag">Disabled</span>}
      {file && (
        <span className="tag" title={`It belongs to ${file}`}>
          <FileText /> {file.split("/").at(-1)}
        </span>
      )}
    </>
  );
}

function Actions({ flow, name }: { flow: Flow; name: FlowName }): ReactNode {
  const [, navigate] = useLocation();
  const remove = (): Promise<void> =>
    call("flows.delete", { ...name, expectedRevision: flow.revision }).then(() => navigate("/flows"));
  return (
    <>
      {!flow.file && (
        <FormButton label="Delete" title={`Delete ${flow.id}`} icon={Trash2} needs="admin" danger submit={remove}>
          <p>Its triggers stop. Work that it has accepted finishes, and its history stays.</p>
        </FormButton>
      )}
      <LinkButton href={`${paths.flow(name)}/run`} kind="primary" icon={Play} needs="operator">
        Run
      </LinkButton>
    </>
  );
}

function FlowOverview({ name }: { name: FlowName }): ReactNode {
  const overview = useOverview(name);
  const latest = useApi("executions.search", { ...name, size: 10, brief: true });
  const empty = (
    <Empty icon={CirclePlay} title="This flow has not run yet">
      Press Run, or wait for one of its triggers to fire.
    </Empty>
  );
  return (
    <>
      <RangeChoice />
      <Loaded query={overview}>{(answer) => <Dashboard overview={answer} flow={name} />}</Loaded>
      <Card title="Latest executions" flush actions={<Link href={paths.executions(name)}>All executions</Link>}>
        <Loaded query={latest}>{({ results }) => <ExecutionTable executions={results} empty={empty} />}</Loaded>
      </Card>
    </>
  );
}
