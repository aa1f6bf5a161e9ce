import type { ReactNode } from "react";
import { MASK } from "../../../model/masking.ts";
import type { Value } from "../../../model/value.ts";
import { call } from "../../api/client.ts";
import { POLL, useApi } from "../../api/queries.ts";
import { useRole } from "../../api/session.ts";
import { Code } from "../../kit/code.tsx";
import { Field, type Fields, Form } from "../../kit/form.tsx";
import { Loaded, Loading } from "../../kit/loaded.tsx";
import { SECOND } from "../../text/format.ts";
import { parseTyped, prettyJson } from "../../text/json.ts";

interface Entry {
  key: string;
  expiresAt?: string;
}

interface KeyFormProps {
  namespace: string;
  stored?: Entry & { json: string };
  onSaved(namespace: string): void;
}

export function KeyForm({ namespace, stored, onSaved }: KeyFormProps): ReactNode {
  async function submit(fields: Fields): Promise<void> {
    const json = fields.text("value");
    if (stored?.json.includes(MASK) && json.includes(MASK)) {
      throw new Error(`${MASK} stands for a secret, which saving would overwrite. Type the real value in its place.`);
    }
    const name = {
      namespace: fields.optional("namespace") ?? namespace,
      key: stored?.key ?? fields.text("key").trim(),
    };
    await call("kv.set", { ...name, value: parseTyped("The value", json) as Value, ttl: fields.optional("ttl") });
    onSaved(name.namespace);
  }
  const secondsLeft = stored?.expiresAt && Math.ceil((Date.parse(stored.expiresAt) - Date.now()) / SECOND);
  return (
    <Form verb="Save" submit={submit}>
      {!stored && (
        <div className="split even">
          <Field label="Key">
            <input name="key" required />
          </Field>
          <Field label="Namespace">
            <input name="namespace" required defaultValue={namespace} />
          </Field>
        </div>
      )}
      <Field label="Value" hint='JSON, so text goes in quotes: "like this".'>
        <textarea name="value" rows={8} required spellCheck={false} defaultValue={stored?.json} />
      </Field>
      <Field label="Expires after" hint="An ISO duration, such as P7D. Never if left blank.">
        <input name="ttl" defaultValue={secondsLeft ? `PT${secondsLeft}S` : undefined} />
      </Field>
    </Form>
  );
}

export function StoredKey({
  namespace,
  entry,
  onSaved,
}: {
  namespace: string;
  entry: Entry;
  onSaved(): void;
}): ReactNode {
  const query = useApi("kv.get", { namespace, key: entry.key }, { poll: POLL.never });
  const mayEdit = useRole("operator");
  // A value from an earlier visit must not be the one that is edited.
  if (!query.isFetchedAfterMount) return <Loading />;
  return (
    <Loaded query={query}>
      {({ value }) =>
        mayEdit ? (
          <KeyForm namespace={namespace} stored={{ ...entry, json: prettyJson(value) }} onSaved={onSaved} />
        ) : (
          <Code>{prettyJson(value)}</Code>
        )
      }
    </Loaded>
  );
}
