import type { Role } from "../../model/roles.ts";
import type { AnyTable, Table } from "../table.ts";
import type { Work } from "../work.ts";
import { audit } from "./audit.ts";

export interface UserRow {
  name: string;
  role: Role;
  passwordHash: string;
  createdAt: number;
}

const users: Table<UserRow, "name"> = {
  name: "users",
  key: ["name"],
  columns: { name: "text", role: "text", passwordHash: "text", createdAt: "integer" },
};

/** A secret that lets its holder in: an API token, a person's session, or the link that makes the first user. */
export interface CredentialRow {
  /** Of the secret, which is never stored. */
  hash: string;
  kind: "token" | "session" | "setup";
  /** A token's own name, or a session's user. */
  name: string;
  /** Of a token. A session has its user's. */
  role: Role | null;
  createdAt: number;
  createdBy: string | null;
  expiresAt: number | null;
}

const credentials: Table<CredentialRow, "hash"> = {
  name: "credentials",
  key: ["hash"],
  columns: {
    hash: "text",
    kind: "text",
    name: "text",
    role: "text?",
    createdAt: "integer",
    createdBy: "text?",
    expiresAt: "integer?",
  },
};

export const peopleTables: AnyTable[] = [users, credentials, audit];

/** No flow has this name. Changes to people take its lock, which puts them in one order on all nodes. */
export const PEOPLE_LOCK = "!people";

export type PeopleEdit =
  | { edit: "addUser"; user: UserRow; setupHash?: string }
  | { edit: "changeUser"; name: string; role?: Role; passwordHash?: string; keepSession?: string }
  | { edit: "removeUser"; name: string }
  | { edit: "addCredential"; credential: CredentialRow; ifPasswordHash?: string }
  | { edit: "revokeToken"; name: string }
  | { edit: "endSession"; hash: string };

export type ChangePeople = PeopleEdit & { kind: "changePeople"; flow: typeof PEOPLE_LOCK };

/** Anything but `done` means that nothing changed. */
export type PeopleResult = "done" | "exists" | "missing" | "last-admin" | "stale";

export async function changePeople(changes: ChangePeople[], work: Work): Promise<PeopleResult[]> {
  const results: PeopleResult[] = [];
  for (const change of changes) results.push(await apply(change, work));
  return results;
}

async function apply(change: PeopleEdit, work: Work): Promise<PeopleResult> {
  const { transaction } = work;
  switch (change.edit) {
    case "addUser":
      return addUser(change, work);
    case "changeUser":
    case "removeUser":
      return changeUser(change, work);
    case "addCredential":
      return addCredential(change, work);
    case "revokeToken": {
      const sql = "DELETE FROM credentials WHERE kind = 'token' AND name = :name";
      return (await transaction.execute(sql, { name: change.name })) > 0 ? "done" : "missing";
    }
    case "endSession":
      await transaction.execute("DELETE FROM credentials WHERE kind = 'session' AND hash = :hash", {
        hash: change.hash,
      });
      return "done";
  }
}

type EditOf<Name> = Extract<PeopleEdit, { edit: Name }>;

async function addUser({ user, setupHash }: EditOf<"addUser">, { transaction, now }: Work): Promise<PeopleResult> {
  if (setupHash !== undefined) {
    const [link] = await transaction.find(credentials, [{ hash: setupHash }]);
    const administrators = await transaction.query("SELECT name FROM users WHERE role = 'admin' LIMIT 1");
    if (link?.kind !== "setup" || (link.expiresAt ?? 0) < now || administrators.length > 0) return "stale";
  }
  if ((await transaction.find(users, [user])).length > 0) return "exists";
  await transaction.insert(users, [user]);
  if (user.role === "admin") await transaction.execute("DELETE FROM credentials WHERE kind = 'setup'");
  return "done";
}

async function changeUser(change: EditOf<"changeUser" | "removeUser">, { transaction }: Work): Promise<PeopleResult> {
  const { name } = change;
  const [user] = await transaction.find(users, [{ name }]);
  if (!user) return "missing";
  const isRemoved = change.edit === "removeUser";
  const { role = user.role, passwordHash = user.passwordHash, keepSession = "" } = isRemoved ? {} : change;
  if (user.role === "admin" && (isRemoved || role !== "admin")) {
    const others = await transaction.query("SELECT name FROM users WHERE role = 'admin' AND name <> :name", { name });
    if (others.length === 0) return "last-admin";
  }

  if (isRemoved) await transaction.remove(users, [user]);
  else await transaction.update(users, ["role", "passwordHash"], [{ name, role, passwordHash }]);
  if (isRemoved || passwordHash !== user.passwordHash) {
    const sessions = "kind = 'session' AND name = :name AND hash <> :keepSession";
    await transaction.execute(`DELETE FROM credentials WHERE ${sessions}`, { name, keepSession });
  }
  return "done";
}

async function addCredential(
  { credential, ifPasswordHash }: EditOf<"addCredential">,
  { transaction, now }: Work,
): Promise<PeopleResult> {
  const { kind, name } = credential;
  await transaction.execute("DELETE FROM credentials WHERE expiresAt < :now", { now });
  if (kind === "token") {
    const namesakes = await transaction.query("SELECT hash FROM credentials WHERE kind = 'token' AND name = :name", {
      name,
    });
    if (namesakes.length > 0) return "exists";
  }
  if (kind === "session") {
    // Checking a password takes long enough for it to be changed meanwhile.
    const [user] = await transaction.find(users, [{ name }]);
    if (!user || user.passwordHash !== ifPasswordHash) return "stale";
  }
  await transaction.insert(credentials, [credential]);
  return "done";
}
