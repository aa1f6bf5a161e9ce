import { useQuery } from "@tanstack/react-query";
import { CircleStop, Play, Repeat, RotateCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { call } from "../../api/client.ts";
import type { Input } from "../../api/routes.ts";
import { DialogButton } from "../../kit/dialog.tsx";
import { type Fields, Form, Tick } from "../../kit/form.tsx";
import { Loaded } from "../../kit/loaded.tsx";
import { toast } from "../../kit/toasts.tsx";
import { counted, formatCount } from "../../text/format.ts";

type Target = Omit<Input<"executions.killMany">, "all" | "dryRun">;
export type ExecutionFilter = Omit<Target, "ids">;

const ACTIONS = [
  {
    name: "executions.restartMany",
    verb: "Restart",
    icon: RotateCw,
    effect: "Those that failed or were stopped go on from the task at which they ended.",
  },
  {
    name: "executions.replayMany",
    verb: "Replay",
    icon: Repeat,
    effect: "Each is started anew with the same event or inputs, on the current revision.",
  },
  {
    name: "executions.resumeMany",
    verb: "Resume",
    icon: Play,
    effect: "Those that are paused go on, with the defaults of their inputs.",
  },
  {
    name: "executions.killMany",
    verb: "Kill",
    icon: CircleStop,
    effect: "Those that have not ended are stopped, with their running tasks.",
  },
] as const;

interface BulkActionsProps {
  /** With none, the actions are for all that match the filter. */
  ids: string[];
  filter: ExecutionFilter;
  onDone(): void;
}

export function BulkActions({ ids, filter, onDone }: BulkActionsProps): ReactNode {
  const target = ids.length > 0 ? { ids } : filter;
  return (
    <div className="toolbar">
      <strong className="grow">{ids.length > 0 ? `${ids.length} selected` : "All that match"}</strong>
      {ACTIONS.map((action) => (
        <DialogButton key={action.name} label={action.verb} icon={action.icon} title={`${action.verb} executions`}>
          {(close) => (
            <Confirmation
              action={action}
              target={target}
              onDone={() => {
                close();
                onDone();
              }}
            />
          )}
        </DialogButton>
      ))}
    </div>
  );
}

interface ConfirmationProps {
  action: (typeof ACTIONS)[number];
  target: Target;
  onDone(): void;
}

function Confirmation({ action: { name, verb, effect }, target: opened, onDone }: ConfirmationProps): ReactNode {
  // What was counted is what is acted on, however the list changes behind the dialog.
  const [target] = useState(opened);
  const dryRun = useQuery({
    queryKey: ["dry run", name, target],
    queryFn: () => call(name, { ...target, dryRun: true }),
    gcTime: 0,
  });

  async function submit(fields: Fields): Promise<void> {
    const revision = fields.isTicked("latest") ? { revision: "latest" as const } : {};
    const { matched, count, refused } = await call(name, { ...target, ...revision });
    const summary = `${verb}: done for ${formatCount(count)} of ${formatCount(matched)}.`;
    toast(refused[0] ? `${summary} ${refused[0].message}` : summary, refused[0] ? "bad" : "good");
    onDone();
  }

  return (
    <Loaded query={dryRun}>
      {({ matched }) => (
        <Form
          verb={`${verb} ${counted(matched, "execution")}`}
          danger={verb === "Kill"}
          disabled={matched === 0}
          submit={submit}
        >
          <p>{effect}</p>
          {verb === "Restart" && <Tick name="latest">Use the latest revision of each flow</Tick>}
        </Form>
      )}
    </Loaded>
  );
}
