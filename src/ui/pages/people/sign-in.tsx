import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { call } from "../../api/client.ts";
import { setSession } from "../../api/session.ts";
import { Field, type Fields, Form } from "../../kit/form.tsx";
import { Notice } from "../../kit/notice.tsx";
import { credentialsIn, NameField, NewPasswordField } from "./fields.tsx";

function Doorway({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <main className="doorway">
      <title>{`${title} · Tripline`}</title>
      <span className="brand">
        <img src="/icon.svg" alt="" /> Tripline
      </span>
      <div className="card stack">
        <h1>{title}</h1>
        {children}
      </div>
    </main>
  );
}

/** Shown at whatever address was asked for, so that signing in leads straight there. */
export function SignInPage(): ReactNode {
  return (
    <Doorway title="Sign in">
      <Form verb="Sign in" submit={(fields) => call("session.signIn", credentialsIn(fields)).then(setSession)}>
        <NameField autoComplete="username" />
        <Field label="Password">
          <input name="password" type="password" required autoComplete="current-password" />
        </Field>
      </Form>
      <small>On a new service, open the setup link that it printed when it started.</small>
    </Doorway>
  );
}

export function SetupPage(): ReactNode {
  const [, navigate] = useLocation();
  const code = location.hash.slice(1);
  async function submit(fields: Fields): Promise<void> {
    setSession(await call("session.setUp", { ...credentialsIn(fields), code }));
    navigate("/", { replace: true });
  }
  return (
    <Doorway title="Create the administrator">
      <p className="muted">This account edits flows and adds everyone else. The link works once.</p>
      {!code && (
        <Notice tone="warn">
          This link lacks its code. Copy all of the link that the service printed, with the part after #.
        </Notice>
      )}
      <Form verb="Create the account" submit={submit} disabled={!code}>
        <NameField autoComplete="username" />
        <NewPasswordField />
      </Form>
      <small>
        Done this already? <Link href="/">Sign in</Link>.
      </small>
    </Doorway>
  );
}
