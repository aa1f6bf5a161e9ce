import { KeyRound, LogOut } from "lucide-react";
import { type ReactNode, useContext } from "react";
import { call } from "../../api/client.ts";
import { CallerContext, setSession } from "../../api/session.ts";
import { ActionButton } from "../../kit/button.tsx";
import { FormButton } from "../../kit/dialog.tsx";
import { Field, type Fields } from "../../kit/form.tsx";
import { Card, Facts, Page } from "../../kit/page.tsx";
import { toast } from "../../kit/toasts.tsx";
import { inWords } from "../../text/format.ts";
import { NewPasswordField } from "./fields.tsx";

async function changePassword(fields: Fields): Promise<void> {
  await call("session.changePassword", { current: fields.text("current"), password: fields.text("password") });
  toast("Your password is changed, and your other sessions have ended.");
}

async function signOut(): Promise<void> {
  await call("session.signOut", {});
  // Drafts of flows are kept there.
  sessionStorage.clear();
  setSession(null);
}

export function AccountPage(): ReactNode {
  const { name, role } = useContext(CallerContext);
  const actions = (
    <>
      <FormButton
        label="Change password"
        title="Change your password"
        icon={KeyRound}
        needs="viewer"
        submit={changePassword}
      >
        <Field label="Current password">
          <input name="current" type="password" required autoComplete="current-password" />
        </Field>
        <NewPasswordField label="New password" />
      </FormButton>
      <ActionButton icon={LogOut} needs="viewer" act={signOut}>
        Sign out
      </ActionButton>
    </>
  );
  return (
    <Page title="Account" actions={actions}>
      <Card>
        <Facts
          facts={{ Name: name, Role: inWords(role), "Times are in": Intl.DateTimeFormat().resolvedOptions().timeZone }}
        />
      </Card>
    </Page>
  );
}
