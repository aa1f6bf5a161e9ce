import { Compass } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Link, Route, Switch, useLocation } from "wouter";
import { Empty } from "../kit/empty.tsx";
import { Page } from "../kit/page.tsx";
import { EventPage } from "../pages/events/event-page.tsx";
import { EventsPage } from "../pages/events/events-page.tsx";
import { ExecutionPage } from "../pages/execution/execution-page.tsx";
import { ExecutionsPage } from "../pages/executions/executions-page.tsx";
import { FlowPage } from "../pages/flows/flow-page.tsx";
import { FlowsPage } from "../pages/flows/flows-page.tsx";
import { NewFlowPage } from "../pages/flows/new-flow-page.tsx";
import { KeyValuesPage } from "../pages/kv/key-values-page.tsx";
import { OverviewPage } from "../pages/overview/overview-page.tsx";
import { AccountPage } from "../pages/people/account-page.tsx";
import { ChangesPage } from "../pages/people/changes-page.tsx";
import { TokensPage } from "../pages/people/tokens-page.tsx";
import { UsersPage } from "../pages/people/users-page.tsx";
import { TriggerPage } from "../pages/triggers/trigger-page.tsx";
import { TriggersPage } from "../pages/triggers/triggers-page.tsx";
import { WindowTriggersPage } from "../pages/windows/window-triggers-page.tsx";
import { WindowsPage } from "../pages/windows/windows-page.tsx";
import { CrashGuard } from "./crash-guard.tsx";

export function Views(): ReactNode {
  const [path] = useLocation();
  useEffect(() => {
    if (path) window.scrollTo(0, 0);
  }, [path]);

  // The keys keep what was typed or chosen for one flow, execution or trigger from carrying over to the next.
  return (
    <CrashGuard path={path}>
      <Switch>
        <Route path="/" component={OverviewPage} />
        <Route path="/flows" component={FlowsPage} />
        <Route path="/flows/new" component={NewFlowPage} />
        <Route path="/flows/:namespace/:flowId/:tab?">
          {({ namespace, flowId, tab }) => (
            <FlowPage key={`${namespace}/${flowId}`} name={{ namespace, flowId }} tab={tab} />
          )}
        </Route>
        <Route path="/executions" component={ExecutionsPage} />
        <Route path="/executions/:id/:tab?">{({ id, tab }) => <ExecutionPage key={id} id={id} tab={tab} />}</Route>
        <Route path="/triggers" component={TriggersPage} />
        <Route path="/triggers/:namespace/:flowId/:triggerId">
          {({ namespace, flowId, triggerId }) => <TriggerPage key={path} name={{ namespace, flowId, triggerId }} />}
        </Route>
        <Route path="/windows" component={WindowTriggersPage} />
        <Route path="/windows/:namespace/:flowId/:triggerId">
          {({ namespace, flowId, triggerId }) => <WindowsPage key={path} name={{ namespace, flowId, triggerId }} />}
        </Route>
        <Route path="/events" component={EventsPage} />
        <Route path="/events/:id">{({ id }) => <EventPage key={id} id={id} />}</Route>
        <Route path="/kv" component={KeyValuesPage} />
        <Route path="/users" component={UsersPage} />
        <Route path="/tokens" component={TokensPage} />
        <Route path="/changes" component={ChangesPage} />
        <Route path="/account" component={AccountPage} />
        <Route>
          <Page title="Not found">
            <Empty icon={Compass} title="There is no page at this address">
              Check the link, or go to the <Link href="/">overview</Link>.
            </Empty>
          </Page>
        </Route>
      </Switch>
    </CrashGuard>
  );
}
