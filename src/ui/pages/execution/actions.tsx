import { CircleStop, Play, Repeat, RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { isFinal, RESTARTABLE } from "../../../model/states.ts";
import { call } from "../../api/client.ts";
import type { Execution } from "../../api/types.ts";
import { DialogButton, FormButton } from "../../kit/dialog.tsx";
import { Tick } from "../../kit/form.tsx";
import { paths } from "../../shell/paths.ts";
import { ResumeForm } from "./resume-form.tsx";

export function ExecutionActions({ execution }: { execution: Execution }): ReactNode {
  const [, navigate] = useLocation();
  const { id, state, taskRunList = [] } = execution;
  const hasEnded = isFinal(state.current);
  const isPaused = !hasEnded && taskRunList.some(({ state }) => state.current === "PAUSED");
  return (
    <>
      {!hasEnded && (
        <FormButton
          label="Kill"
          title="Kill this execution"
          icon={CircleStop}
          danger
          submit={() => call("executions.kill", { id })}
        >
          <p>Its running tasks are stopped, and so are the subflows that it waits for.</p>
        </FormButton>
      )}
      {hasEnded && (
        <FormButton
          label="Replay"
          title="Replay this execution"
          icon={Repeat}
          submit={async () => navigate(paths.execution((await call("executions.replay", { id })).id))}
        >
          <p>A new execution runs every task with the same event or inputs, on the flow's current revision.</p>
        </FormButton>
      )}
      {RESTARTABLE.includes(state.current) && (
        <FormButton
          label="Restart"
          title="Restart this execution"
          icon={RotateCw}
          kind="primary"
          submit={(fields) =>
            call("executions.restart", { id, revision: fields.isTicked("latest") ? "latest" : undefined })
          }
        >
          <p>It goes on from the task at which it stopped. Tasks that succeeded do not run again.</p>
          <Tick name="latest">Use the latest revision of the flow</Tick>
        </FormButton>
      )}
      {isPaused && (
        <DialogButton label="Resume" title="Resume this execution" icon={Play} kind="primary">
          {(close) => <ResumeForm id={id} onDone={close} />}
        </DialogButton>
      )}
    </>
  );
}
