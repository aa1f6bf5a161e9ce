import { Ban, MousePointerClick, RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { call } from "../../api/client.ts";
import type { TimeWindow, TriggerName } from "../../api/types.ts";
import { FormButton } from "../../kit/dialog.tsx";
import { Empty } from "../../kit/empty.tsx";
import { IdLink } from "../../kit/links.tsx";
import { Notice } from "../../kit/notice.tsx";
import { Card, Facts } from "../../kit/page.tsx";
import { Status } from "../../kit/status.tsx";
import { Time } from "../../kit/time.tsx";
import { paths } from "../../shell/paths.ts";
import { wallClock } from "../../text/format.ts";

const ENDED: TimeWindow["state"][] = ["SUCCESS", "FAILED", "CANCELLED"];

interface WindowDetailsProps {
  name: TriggerName;
  window: TimeWindow | undefined;
  timezone: string;
}

export function WindowDetails({ name, window, timezone }: WindowDetailsProps): ReactNode {
  if (!window) {
    return (
      <Card>
        <Empty icon={MousePointerClick} title="Choose a window">
          Click one, or use the arrow keys, to see what it waits for or to run it again. Times are in {timezone}.
        </Empty>
      </Card>
    );
  }
  const { windowStart, windowEnd, state, due, attempts, executionId, retryAt, reason, waitsFor } = window;
  const target = { ...name, start: windowStart };
  return (
    <div aria-live="polite">
      <Card title={wallClock(windowStart)} actions={<Status of={state} />}>
        <Facts
          facts={{
            Ends: `${wallClock(windowEnd)} ${timezone}`,
            Due: <Time of={due} />,
            Attempts: attempts || undefined,
            "Next attempt": retryAt && <Time of={retryAt} />,
            Execution: executionId && <IdLink to="execution" id={executionId} />,
          }}
        />
        {reason && <Notice tone={state === "FAILED" ? "bad" : "warn"}>{reason}</Notice>}
        {waitsFor && (
          <Notice tone="busy" title="It waits for">
            <Link href={paths.windows(waitsFor, waitsFor.windowStart)}>
              {waitsFor.flowId} / {waitsFor.triggerId} at {wallClock(waitsFor.windowStart)}
            </Link>{" "}
            {waitsFor.state ? <Status of={waitsFor.state} /> : "which is past that trigger's end"}
          </Notice>
        )}
        <div className="row">
          {state !== "UPCOMING" && (
            <FormButton
              label="Rerun"
              title="Rerun this window"
              icon={RotateCw}
              submit={() => call("windows.rerun", target)}
            >
              <p>The window from {wallClock(windowStart)} runs again, on the flow's current revision.</p>
            </FormButton>
          )}
          {!ENDED.includes(state) && (
            <FormButton
              label="Cancel"
              verb="Cancel the window"
              title="Cancel this window"
              icon={Ban}
              danger
              submit={() => call("windows.cancel", target)}
            >
              <p>It does not run, or is killed if it is running. You can rerun it later.</p>
            </FormButton>
          )}
        </div>
      </Card>
    </div>
  );
}
