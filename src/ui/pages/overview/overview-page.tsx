import { Plus, Workflow } from "lucide-react";
import type { ReactNode } from "react";
import { LinkButton } from "../../kit/button.tsx";
import { Empty } from "../../kit/empty.tsx";
import { Loaded } from "../../kit/loaded.tsx";
import { Notice } from "../../kit/notice.tsx";
import { Card, Page } from "../../kit/page.tsx";
import { counted } from "../../text/format.ts";
import { Dashboard, RangeChoice, useOverview } from "./dashboard.tsx";
import { FailingTriggers, NextFirings, RecentFailures } from "./lists.tsx";

export function OverviewPage(): ReactNode {
  const query = useOverview();
  return (
    <Page title="Overview" description="What ran, what is failing and what comes next." actions={<RangeChoice />}>
      <Loaded query={query}>
        {(overview) => (
          <>
            {overview.brokenFlows > 0 && (
              <Notice
                tone="bad"
                title={`Errors in ${counted(overview.brokenFlows, "flow")}`}
                action={<LinkButton href="/flows">See the errors</LinkButton>}
              >
                A flow whose file is broken keeps running its last good revision.
              </Notice>
            )}
            {overview.flows === 0 && <Welcome />}
            <Dashboard overview={overview} />
            <FailingTriggers triggers={overview.failingTriggers} />
            <div className="split">
              <RecentFailures executions={overview.recentFailures} />
              <NextFirings triggers={overview.nextFirings} />
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Welcome(): ReactNode {
  const create = (
    <LinkButton href="/flows/new" kind="primary" icon={Plus} needs="admin">
      Create your first flow
    </LinkButton>
  );
  return (
    <Card>
      <Empty icon={Workflow} title="There are no flows yet" action={create}>
        A flow says what starts it and what to do then. An admin can write one here, or put a YAML file in the service's
        flows folder.
      </Empty>
    </Card>
  );
}
