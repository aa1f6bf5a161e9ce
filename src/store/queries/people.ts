import type { Caller } from "../../model/roles.ts";
import type { Reader } from "../dialect.ts";
import type { AuditRow } from "../rules/audit.ts";
import type { CredentialRow, UserRow } from "../rules/people.ts";

export async function findUser(read: Reader, name: string): Promise<UserRow | undefined> {
  const [row] = await read.query<UserRow>("SELECT * FROM users WHERE name = :name", { name });
  return row;
}

export function allUsers(read: Reader): Promise<UserRow[]> {
  return read.query("SELECT * FROM users ORDER BY name");
}

export async function hasAdministrator(read: Reader): Promise<boolean> {
  return (await read.query("SELECT name FROM users WHERE role = 'admin' LIMIT 1")).length > 0;
}

export function allTokens(read: Reader): Promise<CredentialRow[]> {
  return read.query("SELECT * FROM credentials WHERE kind = 'token' ORDER BY name");
}

export async function findCaller(read: Reader, hash: string, now: number): Promise<Caller | undefined> {
  const [caller] = await read.query<Caller>(
    `SELECT 'token:' || name AS name, role FROM credentials
     WHERE hash = :hash AND kind = 'token' AND (expiresAt IS NULL OR expiresAt > :now)
     UNION ALL
     SELECT users.name, users.role FROM credentials JOIN users ON users.name = credentials.name
     WHERE hash = :hash AND kind = 'session' AND expiresAt > :now`,
    { hash, now },
  );
  return caller;
}

export function auditRows(read: Reader, ids: string[]): Promise<AuditRow[]> {
  return read.queryEach(
    "SELECT * FROM audit WHERE id = :id",
    ids.map((id) => ({ id })),
  );
}
