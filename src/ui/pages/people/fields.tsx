import type { ReactNode } from "react";
import { ROLES, type Role } from "../../../model/roles.ts";
import { Field, type Fields, Options } from "../../kit/form.tsx";
import { inWords } from "../../text/format.ts";

export function NameField({ autoComplete = "off" }: { autoComplete?: string }): ReactNode {
  return (
    <Field label="Name">
      <input name="name" required autoComplete={autoComplete} autoCapitalize="none" spellCheck={false} />
    </Field>
  );
}

export function NewPasswordField({ label = "Password", optional }: { label?: string; optional?: boolean }): ReactNode {
  return (
    <Field label={label} hint={`At least 10 characters.${optional ? " Leave it blank to keep the old one." : ""}`}>
      <input name="password" type="password" required={!optional} minLength={10} autoComplete="new-password" />
    </Field>
  );
}

export function RoleField({ current = "viewer" }: { current?: Role }): ReactNode {
  return (
    <Field label="Role" hint="A viewer reads. An operator also runs things. An admin also edits flows and people.">
      <select name="role" defaultValue={current}>
        <Options of={ROLES} label={inWords} />
      </select>
    </Field>
  );
}

export const roleIn = (fields: Fields): Role => fields.text("role") as Role;

export function credentialsIn(fields: Fields): { name: string; password: string } {
  return { name: fields.text("name"), password: fields.text("password") };
}
