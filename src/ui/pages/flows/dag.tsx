import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import type { Task } from "../../api/types.ts";

/** Each task is in the first layer below all that it depends on. */
function layersOf(tasks: Task[]): Task[][] {
  const layers: Task[][] = [];
  // A flow with a circle of dependencies has no outline, so this ends.
  for (let waiting = tasks; waiting.length > 0;) {
    const ids = new Set(waiting.map(({ id }) => id));
    const ready = waiting.filter(({ dependsOn = [] }) => !dependsOn.some((id) => ids.has(id)));
    layers.push(ready);
    waiting = waiting.filter((task) => !ready.includes(task));
  }
  return layers;
}

/** An SVG path from the foot of one box to the head of another, with an arrowhead. */
function arrow(from: HTMLElement, to: HTMLElement): string {
  const [startX, startY] = [from.offsetLeft + from.offsetWidth / 2, from.offsetTop + from.offsetHeight];
  const [endX, endY] = [to.offsetLeft + to.offsetWidth / 2, to.offsetTop];
  const middle = (startY + endY) / 2;
  return `M${startX} ${startY} C${startX} ${middle} ${endX} ${middle - 8} ${endX} ${endY - 6} v6 m-4 -5 l4 5 l4 -5`;
}

/** The browser lays the tasks out, and the edges are then drawn between where they landed. */
export function Dag({ tasks, children }: { tasks: Task[]; children(task: Task): ReactNode }): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const [edges, setEdges] = useState("");
  useLayoutEffect(() => {
    const element = frame.current as HTMLElement;
    const boxOf = (id: string): HTMLElement =>
      element.querySelector(`:scope > * > [data-task="${CSS.escape(id)}"]`) as HTMLElement;
    const observer = new ResizeObserver(() => {
      setEdges(
        tasks
          .flatMap(({ id, dependsOn = [] }) => dependsOn.map((earlier) => arrow(boxOf(earlier), boxOf(id))))
          .join(" "),
      );
    });
    observer.observe(element);
    return () => observer.disconnect();
  }, [tasks]);

  return (
    <div ref={frame} className="graph-dag">
      <svg aria-hidden="true">
        <path d={edges} />
      </svg>
      {layersOf(tasks).map((layer) => (
        <div key={layer[0]?.id} className="graph-branches">
          {layer.map((task) => (
            <div key={task.id} data-task={task.id}>
              {children(task)}
            </div>
          ))}
        </div>
      ))}
    </div>
  );
}
