import { Database, Plus, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { call } from "../../api/client.ts";
import { POLL, useApi } from "../../api/queries.ts";
import { Button } from "../../kit/button.tsx";
import { Dialog, DialogButton, FormButton } from "../../kit/dialog.tsx";
import { Empty } from "../../kit/empty.tsx";
import { useFlowNames } from "../../kit/flow-filters.tsx";
import { Options } from "../../kit/form.tsx";
import { ListCard } from "../../kit/list-card.tsx";
import { usePage } from "../../kit/numbered-pager.tsx";
import { Card, Page } from "../../kit/page.tsx";
import { Time } from "../../kit/time.tsx";
import { useUrlState } from "../../kit/url-state.ts";
import { KeyForm, StoredKey } from "./key-form.tsx";

const empty = (
  <Empty icon={Database} title="No keys here">
    Flows keep values between runs with <code>core.kv.Set</code> and read them with <code>{"{{ kv('key') }}"}</code>.
  </Empty>
);

export function KeyValuesPage(): ReactNode {
  const url = useUrlState();
  const known = useFlowNames().map(({ namespace }) => namespace);
  const namespace = url.get("namespace") ?? known[0];
  const actions = namespace && (
    <>
      <select aria-label="Namespace" value={namespace} onChange={({ target }) => url.set({ namespace: target.value })}>
        <Options of={[...new Set([...known, namespace])]} />
      </select>
      <DialogButton label="Add a key" title="Add a key" icon={Plus} kind="primary">
        {(close) => (
          <KeyForm
            namespace={namespace}
            onSaved={(saved) => {
              close();
              url.set({ namespace: saved });
            }}
          />
        )}
      </DialogButton>
    </>
  );
  return (
    <Page title="KV store" description="Values that a namespace's flows keep between runs." actions={actions}>
      {namespace ? <Keys namespace={namespace} /> : <Card>{empty}</Card>}
    </Page>
  );
}

function Keys({ namespace }: { namespace: string }): ReactNode {
  const url = useUrlState();
  const query = useApi("kv.list", { namespace, ...usePage() }, { poll: POLL.seldom });
  const open = (key: string | undefined): void => url.set({ namespace, key, page: url.get("page") });
  const opened = query.data?.results.find(({ key }) => key === url.get("key"));
  const remove = (key: string): ReactNode => (
    <FormButton
      label="Delete"
      title={`Delete ${key}`}
      icon={Trash2}
      kind="quiet"
      danger
      submit={() => call("kv.delete", { namespace, key })}
    >
      <p>Its value is gone for good.</p>
    </FormButton>
  );
  return (
    <>
      <ListCard
        query={query}
        pagesOf="key"
        keyOf={({ key }) => key}
        empty={empty}
        columns={[
          {
            title: "Key",
            className: "wide",
            cell: ({ key }) => (
              <Button className="id" onClick={() => open(key)}>
                {key}
              </Button>
            ),
          },
          { title: "Set by", className: "minor", cell: ({ updatedBy }) => updatedBy },
          { title: "Set", className: "end", cell: ({ updatedAt }) => <Time of={updatedAt} /> },
          { title: "Expires", className: "minor end", cell: ({ expiresAt }) => <Time of={expiresAt} /> },
          { title: "Actions", head: null, className: "end", cell: ({ key }) => remove(key) },
        ]}
      />
      {opened && (
        <Dialog title={opened.key} onClose={() => open(undefined)}>
          <StoredKey namespace={namespace} entry={opened} onSaved={() => open(undefined)} />
        </Dialog>
      )}
    </>
  );
}
