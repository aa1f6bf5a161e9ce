import { Pencil, Plus, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import type { Caller } from "../../../model/roles.ts";
import { call } from "../../api/client.ts";
import { POLL, useApi } from "../../api/queries.ts";
import { FormButton } from "../../kit/dialog.tsx";
import type { Fields } from "../../kit/form.tsx";
import { ListCard } from "../../kit/list-card.tsx";
import { Page } from "../../kit/page.tsx";
import { Time } from "../../kit/time.tsx";
import { inWords } from "../../text/format.ts";
import { credentialsIn, NameField, NewPasswordField, RoleField, roleIn } from "./fields.tsx";

export function UsersPage(): ReactNode {
  const query = useApi("users.list", {}, { poll: POLL.never });
  const add = (
    <FormButton
      label="Add a user"
      verb="Add"
      title="Add a user"
      icon={Plus}
      kind="primary"
      needs="admin"
      submit={(fields) => call("users.add", { ...credentialsIn(fields), role: roleIn(fields) })}
    >
      <NameField />
      <NewPasswordField />
      <RoleField />
    </FormButton>
  );
  return (
    <Page title="Users" description="The people who can sign in." actions={add}>
      <ListCard
        query={query}
        keyOf={({ name }) => name}
        columns={[
          { title: "Name", className: "wide", cell: ({ name }) => <b>{name}</b> },
          { title: "Role", cell: ({ role }) => <span className="tag">{inWords(role)}</span> },
          { title: "Added", className: "minor end", cell: ({ createdAt }) => <Time of={createdAt} /> },
          { title: "Actions", head: null, className: "end", cell: (user) => <UserActions user={user} /> },
        ]}
      />
    </Page>
  );
}

function UserActions({ user: { name, role } }: { user: Caller }): ReactNode {
  const update = (fields: Fields): Promise<void> =>
    call("users.update", { name, role: roleIn(fields), password: fields.text("password") || undefined });
  return (
    <>
      <FormButton label="Edit" verb="Save" title={`Edit ${name}`} icon={Pencil} kind="quiet" submit={update}>
        <RoleField current={role} />
        <NewPasswordField label="New password" optional />
      </FormButton>
      <FormButton
        label="Remove"
        title={`Remove ${name}`}
        icon={Trash2}
        kind="quiet"
        danger
        submit={() => call("users.remove", { name })}
      >
        <p>Their sessions end at once. Tokens that they made stay.</p>
      </FormButton>
    </>
  );
}
