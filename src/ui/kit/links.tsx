import type { ReactNode } from "react";
import { Link } from "wouter";
import type { FlowName, TriggerName } from "../api/types.ts";
import { paths } from "../shell/paths.ts";
import { shortId } from "../text/format.ts";

export function FlowLink({ of }: { of: FlowName }): ReactNode {
  return (
    <Link href={paths.flow(of)} className="name">
      <span className="muted namespace">{of.namespace} / </span>
      {of.flowId}
    </Link>
  );
}

export function TriggerLink({ of, href = paths.trigger(of) }: { of: TriggerName; href?: string }): ReactNode {
  return (
    <Link href={href} className="name">
      <span className="muted">{of.flowId} / </span>
      {of.triggerId}
    </Link>
  );
}

export function IdLink({ id, to }: { id: string | undefined; to: "execution" | "event" }): ReactNode {
  return (
    id && (
      <Link href={paths[to](id)} className="id" title={id}>
        {shortId(id)}
      </Link>
    )
  );
}

/** Each leads to the executions that carry it. */
export function Labels({ of }: { of: { key: string; value: string }[] }): ReactNode {
  return (
    <span className="tags">
      {of.map(({ key, value }) => (
        <Link
          key={key}
          className="tag"
          title={`${key}: ${value}`}
          href={paths.executions({ labels: `${key}:${value}` })}
        >
          {key}: <b>{value}</b>
        </Link>
      ))}
    </span>
  );
}
