import { Repeat } from "lucide-react";
import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { call } from "../../api/client.ts";
import { POLL, useApi } from "../../api/queries.ts";
import type { Output } from "../../api/routes.ts";
import { FormButton } from "../../kit/dialog.tsx";
import { FlowLink, IdLink, TriggerLink } from "../../kit/links.tsx";
import { Loaded } from "../../kit/loaded.tsx";
import { Notice } from "../../kit/notice.tsx";
import { Card, Facts, Page } from "../../kit/page.tsx";
import { Status, toneOf } from "../../kit/status.tsx";
import { paths } from "../../shell/paths.ts";
import { formatTime } from "../../text/format.ts";
import { Values } from "../execution/values.tsx";

/** Its body can be many megabytes, and an event that has started an execution stays as it is. */
const pace = (event: Output<"events.get"> | undefined): number | false =>
  event?.outcome === "STARTED" ? POLL.never : POLL.seldom;

export function EventPage({ id }: { id: string }): ReactNode {
  const [, navigate] = useLocation();
  const query = useApi("events.get", { id }, { poll: pace });
  const fate = useApi("why", { about: id }, { poll: POLL.seldom }).data?.summary;
  const outcome = query.data?.outcome;
  // A rejected event is kept without its body.
  const replay = outcome && outcome !== "REJECTED" && (
    <FormButton
      label="Replay"
      title="Replay this event"
      icon={Repeat}
      submit={async () => navigate(paths.execution((await call("events.replay", { id })).id))}
    >
      <p>It starts a new execution on the flow's current revision, past the trigger's filters and deduplication.</p>
    </FormButton>
  );
  return (
    <Page title={id} trail={[["Events", "/events"]]} badge={outcome && <Status of={outcome} />} actions={replay}>
      <Loaded query={query}>
        {(event) => (
          <>
            <Card>
              <Facts
                across
                facts={{
                  Flow: <FlowLink of={event} />,
                  Trigger: <TriggerLink of={event} />,
                  Received: formatTime(event.receivedAt, "full"),
                  Execution: event.executionId && <IdLink to="execution" id={event.executionId} />,
                  Subject: event.subject,
                }}
              />
            </Card>
            {(fate ?? event.reason) && (
              <Notice tone={toneOf(event.outcome) === "bad" ? "bad" : "busy"}>{fate ?? event.reason}</Notice>
            )}
            <Card title="Trigger variables">
              <Values of={event.variables} executionId={event.executionId} />
            </Card>
          </>
        )}
      </Loaded>
    </Page>
  );
}
