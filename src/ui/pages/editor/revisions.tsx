import { History } from "lucide-react";
import type { ReactNode } from "react";
import { call } from "../../api/client.ts";
import { POLL, useApi } from "../../api/queries.ts";
import type { Output } from "../../api/routes.ts";
import type { Flow } from "../../api/types.ts";
import { FormButton } from "../../kit/dialog.tsx";
import { SelectFilter } from "../../kit/filters.tsx";
import { Loaded } from "../../kit/loaded.tsx";
import { Card } from "../../kit/page.tsx";
import { Time } from "../../kit/time.tsx";
import { useUrlState } from "../../kit/url-state.ts";
import { Diff } from "./diff.tsx";

type Revision = Output<"flows.revisions">[number];

export function Revisions({ flow }: { flow: Flow }): ReactNode {
  const query = useApi("flows.revisions", { namespace: flow.namespace, flowId: flow.id }, { poll: POLL.never });
  return <Loaded query={query}>{(revisions) => <Comparison flow={flow} revisions={revisions.toReversed()} />}</Loaded>;
}

function Comparison({ flow, revisions }: { flow: Flow; revisions: Revision[] }): ReactNode {
  const url = useUrlState();
  const named = (name: string): Revision | undefined =>
    revisions.find(({ revision }) => String(revision) === url.get(name));
  const to = named("to") ?? (revisions[0] as Revision);
  const from = named("from") ?? revisions.find(({ revision }) => revision < to.revision) ?? to;

  async function restore(): Promise<void> {
    await call("flows.update", {
      namespace: flow.namespace,
      flowId: flow.id,
      source: to.source,
      expectedRevision: flow.revision,
    });
    url.set({ to: undefined, from: undefined });
  }

  const actions = (
    <>
      <SelectFilter
        name="from"
        label="Compare with"
        any="Against the one before"
        values={revisions.map(({ revision }) => String(revision))}
        inWords={(revision) => `Against revision ${revision}`}
      />
      {!flow.file && to.revision !== flow.revision && (
        <FormButton
          label="Restore"
          title={`Restore revision ${to.revision}`}
          icon={History}
          needs="admin"
          submit={restore}
        >
          <p>Its text is saved as a new revision. No revision is lost.</p>
        </FormButton>
      )}
    </>
  );
  return (
    <div className="split side-first">
      <Card flush>
        <div className="choices">
          {revisions.map(({ revision, savedAt, savedBy }) => (
            <button
              key={revision}
              type="button"
              aria-pressed={revision === to.revision}
              onClick={() => url.set({ to: String(revision) })}
            >
              <b>Revision {revision}</b> {revision === flow.revision && <span className="tag">Current</span>}
              <small>
                <Time of={savedAt} /> {savedBy ? `by ${savedBy}` : "from its file"}
              </small>
            </button>
          ))}
        </div>
      </Card>
      <Card
        title={from === to ? `Revision ${to.revision}` : `From revision ${from.revision} to ${to.revision}`}
        actions={actions}
        flush
      >
        <Diff from={from.source} to={to.source} />
      </Card>
    </div>
  );
}
