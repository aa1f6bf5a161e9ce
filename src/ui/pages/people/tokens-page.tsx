import { Ban, KeyRound, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { call } from "../../api/client.ts";
import { POLL, useApi } from "../../api/queries.ts";
import type { Output } from "../../api/routes.ts";
import { Code } from "../../kit/code.tsx";
import { FormButton } from "../../kit/dialog.tsx";
import { Empty } from "../../kit/empty.tsx";
import { Field, type Fields } from "../../kit/form.tsx";
import { ListCard } from "../../kit/list-card.tsx";
import { Notice } from "../../kit/notice.tsx";
import { Page } from "../../kit/page.tsx";
import { Time } from "../../kit/time.tsx";
import { inWords } from "../../text/format.ts";
import { NameField, RoleField, roleIn } from "./fields.tsx";

const empty = (
  <Empty icon={KeyRound} title="There are no tokens">
    Create one for each script or system that calls the API, so that each can be revoked alone.
  </Empty>
);

export function TokensPage(): ReactNode {
  const query = useApi("tokens.list", {}, { poll: POLL.never });
  const [created, setCreated] = useState<Output<"tokens.create">>();
  async function create(fields: Fields): Promise<void> {
    const days = Number(fields.text("days")) || undefined;
    setCreated(await call("tokens.create", { name: fields.text("name"), role: roleIn(fields), days }));
  }
  const add = (
    <FormButton
      label="Create a token"
      verb="Create"
      title="Create a token"
      icon={Plus}
      kind="primary"
      needs="admin"
      submit={create}
    >
      <NameField />
      <RoleField />
      <Field label="Days until it expires" hint="Never if left blank.">
        <input name="days" type="number" min={1} />
      </Field>
    </FormButton>
  );
  return (
    <Page title="Tokens" description="Credentials for programs and the command line." actions={add}>
      {created && (
        <Notice tone="good" title={`Copy the token ${created.name} now. It is not shown again.`}>
          <Code>{created.token}</Code>
        </Notice>
      )}
      <ListCard
        query={query}
        keyOf={({ name }) => name}
        empty={empty}
        columns={[
          { title: "Name", className: "wide", cell: ({ name }) => <b>{name}</b> },
          { title: "Role", cell: ({ role }) => <span className="tag">{inWords(role)}</span> },
          { title: "Created by", className: "minor", cell: ({ createdBy }) => createdBy },
          { title: "Created", className: "minor end", cell: ({ createdAt }) => <Time of={createdAt} /> },
          { title: "Expires", className: "minor end", cell: ({ expiresAt }) => <Time of={expiresAt} /> },
          { title: "Actions", head: null, className: "end", cell: ({ name }) => <RevokeButton name={name} /> },
        ]}
      />
    </Page>
  );
}

function RevokeButton({ name }: { name: string }): ReactNode {
  return (
    <FormButton
      label="Revoke"
      title={`Revoke ${name}`}
      icon={Ban}
      kind="quiet"
      danger
      submit={() => call("tokens.revoke", { name })}
    >
      <p>Whatever uses it is refused from now on.</p>
    </FormButton>
  );
}
