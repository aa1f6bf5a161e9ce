import { Box, GitFork, Hand, type LucideIcon, Zap } from "lucide-react";
import type { ReactNode } from "react";
import type { Outline, Task } from "../../api/types.ts";
import { shortType } from "../../text/format.ts";
import { Dag } from "./dag.tsx";

const ENDINGS = { errors: "On failure", finally: "Finally", afterExecution: "After the execution" } as const;

export function Graph({ outline }: { outline: Outline }): ReactNode {
  const endings = (Object.keys(ENDINGS) as (keyof typeof ENDINGS)[]).filter((key) => outline[key].length > 0);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
    <section className="card graph" aria-label="Graph of the flow" tabIndex={0}>
      <div className="graph-whole">
        <Steps tasks={outline.tasks}>
          <li className="graph-step">
            {outline.triggers.map((trigger) => (
              <div key={trigger.id} className="graph-lane">
                <Node part={trigger} icon={Zap} isTrigger />
              </div>
            ))}
            {outline.triggers.length === 0 && (
              <Node part={{ id: "By hand", type: "No trigger" }} icon={Hand} isTrigger />
            )}
          </li>
        </Steps>
        <div className="graph-branches">
          {endings.map((key) => (
            <div key={key} className="graph-group">
              <small>{ENDINGS[key]}</small>
              <Steps tasks={outline[key]} />
            </div>
          ))}
        </div>
      </div>
    </section>
  );
}

function Steps({
  tasks,
  isParallel = false,
  children,
}: {
  tasks: Task[];
  isParallel?: boolean;
  children?: ReactNode;
}): ReactNode {
  return (
    <ol className="graph-steps">
      {children}
      {(isParallel ? [tasks] : tasks.map((task) => [task])).map((step) => (
        <li key={step[0]?.id} className="graph-step">
          {step.map((task) => (
            <div key={task.id} className="graph-lane">
              <TaskNode task={task} />
            </div>
          ))}
        </li>
      ))}
    </ol>
  );
}

function TaskNode({ task }: { task: Task }): ReactNode {
  const branches = Object.entries(task.branches).filter(([, tasks]) => tasks.length > 0);
  if (branches.length === 0) return <Node part={task} icon={Box} />;
  return (
    <div className="graph-group">
      <Node part={task} icon={GitFork} />
      <div className="graph-branches">
        {branches.map(([name, tasks]) => (
          <div key={name} className="graph-branch">
            {name !== "tasks" && <span className="tag">{name}</span>}
            {tasks.some(({ dependsOn }) => dependsOn) ? (
              <Dag tasks={tasks}>{(each) => <TaskNode task={each} />}</Dag>
            ) : (
              <Steps tasks={tasks} isParallel={name === "tasks" && task.type === "core.flow.Parallel"} />
            )}
          </div>
        ))}
      </div>
    </div>
  );
}

interface NodeProps {
  part: Pick<Task, "id" | "type"> & Partial<Task>;
  icon: LucideIcon;
  isTrigger?: boolean;
}

function Node({ part: { id, type, description, disabled, dependsOn }, icon: Icon, isTrigger }: NodeProps): ReactNode {
  return (
    <div className="graph-node" data-trigger={isTrigger} data-disabled={disabled} title={description}>
      <Icon />
      <div>
        <b>{id}</b>
        <small>
          {shortType(type)}
          {disabled && ", disabled"}
        </small>
        {dependsOn?.length ? <span className="unseen">after {dependsOn.join(", ")}</span> : null}
      </div>
    </div>
  );
}
