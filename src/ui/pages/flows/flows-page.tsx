import { FileText, Play, Plus, Workflow, Zap } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { POLL, useApi } from "../../api/queries.ts";
import type { Output } from "../../api/routes.ts";
import type { FlowName } from "../../api/types.ts";
import { LinkButton } from "../../kit/button.tsx";
import { Empty } from "../../kit/empty.tsx";
import { SearchFilter } from "../../kit/filters.tsx";
import { NamespaceFilter } from "../../kit/flow-filters.tsx";
import { hasAny } from "../../kit/history.tsx";
import { FlowLink } from "../../kit/links.tsx";
import { ListCard } from "../../kit/list-card.tsx";
import { Problems } from "../../kit/notice.tsx";
import { usePage } from "../../kit/numbered-pager.tsx";
import { Card, Page } from "../../kit/page.tsx";
import { Status } from "../../kit/status.tsx";
import { Time } from "../../kit/time.tsx";
import { useUrlState } from "../../kit/url-state.ts";
import { paths } from "../../shell/paths.ts";
import { shortType } from "../../text/format.ts";

type Row = Output<"flows.list">["results"][number];

const nameOf = ({ namespace, id }: Row): FlowName => ({ namespace, flowId: id });

export function FlowsPage(): ReactNode {
  const url = useUrlState();
  const filter = { q: url.get("q"), namespace: url.get("namespace") };
  const query = useApi("flows.list", { ...filter, ...usePage() }, { keepLast: true });
  const create = (
    <LinkButton href="/flows/new" kind="primary" icon={Plus} needs="admin">
      Create
    </LinkButton>
  );
  const empty = (
    <Empty icon={Workflow} title={hasAny(filter) ? "No flow matches" : "There are no flows yet"}>
      {hasAny(filter)
        ? "Try other words, or all namespaces."
        : "An admin can press Create, or put a YAML file in the service's flows folder."}
    </Empty>
  );
  return (
    <Page title="Flows" description="What starts each flow, and how it last went." actions={create}>
      <BrokenFlows />
      <div className="row">
        <SearchFilter label="Search flows" />
        <NamespaceFilter />
      </div>
      <ListCard
        query={query}
        pagesOf="flow"
        keyOf={(flow) => paths.flow(nameOf(flow))}
        empty={empty}
        columns={[
          { title: "Flow", className: "wide", cell: (flow) => <NameAndPurpose flow={flow} /> },
          { title: "Triggers", className: "minor", cell: (flow) => <TriggerTags flow={flow} /> },
          { title: "Last execution", cell: (flow) => <LastExecution flow={flow} /> },
          { title: "Run", head: null, className: "minor end", cell: (flow) => <RunButton flow={flow} /> },
        ]}
      />
    </Page>
  );
}

function NameAndPurpose({ flow }: { flow: Row }): ReactNode {
  return (
    <>
      <FlowLink of={nameOf(flow)} /> {flow.disabled && <span className="tag">Disabled</span>}{" "}
      {flow.file && (
        <span className="tag" title={`It belongs to ${flow.file}`}>
          <FileText /> File
        </span>
      )}
      <small className="clip">{flow.description?.split("\n")[0]}</small>
    </>
  );
}

function TriggerTags({ flow }: { flow: Row }): ReactNode {
  return (
    <span className="tags">
      {flow.triggers.map(({ id, type }) => (
        <Link key={id} className="tag" title={id} href={paths.trigger({ ...nameOf(flow), triggerId: id })}>
          <Zap /> {shortType(type)}
        </Link>
      ))}
    </span>
  );
}

function LastExecution({ flow: { lastExecution } }: { flow: Row }): ReactNode {
  if (!lastExecution) return <span className="muted">Never run</span>;
  return (
    <Link className="with-icon" href={paths.execution(lastExecution.id)}>
      <Status of={lastExecution.state} /> <Time of={lastExecution.date} />
    </Link>
  );
}

function RunButton({ flow }: { flow: Row }): ReactNode {
  return (
    <LinkButton href={`${paths.flow(nameOf(flow))}/run`} icon={Play} needs="operator">
      Run
    </LinkButton>
  );
}

/** A file that has never loaded is no flow, so this is the one place where it shows. */
function BrokenFlows(): ReactNode {
  const reports = useApi("flows.problems", {}, { poll: POLL.seldom }).data?.results ?? [];
  return reports
    .filter(({ problems }) => problems.some(({ severity }) => severity === "error"))
    .map(({ file, flow, problems }) => (
      <Card key={file ?? flow} title={`${file ?? flow} has errors`}>
        <Problems problems={problems} />
      </Card>
    ));
}
