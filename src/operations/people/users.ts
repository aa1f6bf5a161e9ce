import { z } from "zod";
import { TriplineError } from "../../model/problem.ts";
import { allUsers } from "../../store/queries/people.ts";
import type { PeopleResult } from "../../store/rules/people.ts";
import { instant, iso } from "../fields.ts";
import { notFound } from "../find.ts";
import { listOf, wholeList } from "../lists.ts";
import { defineOperation } from "../operation.ts";
import { accountName, newPassword, role } from "./fields.ts";
import { hashPassword } from "./passwords.ts";

const user = z.object({ name: z.string(), role, createdAt: instant });

function refuseUnlessDone(result: PeopleResult, name: string): void {
  if (result === "done") return;
  if (result === "missing") throw notFound("user", name);
  const [problem, fix] =
    result === "exists"
      ? [`The user ${name} already exists.`, "Choose another name."]
      : [`${name} is the only administrator.`, "Make someone else one first."];
  throw new TriplineError(`user.${result}`, { kind: "conflict", problem, fix });
}

export const listUsers = defineOperation({
  name: "users.list",
  summary: "Lists the people who can sign in.",
  route: "GET /users",
  role: "admin",
  input: z.object({}),
  output: listOf(user),

  async handle(_input, { service }) {
    const rows = await allUsers(service.store.read);
    return wholeList(rows.map(({ name, role, createdAt }) => ({ name, role, createdAt: iso(createdAt) })));
  },
});

export const addUser = defineOperation({
  name: "users.add",
  summary: "Lets a person sign in.",
  route: "POST /users",
  role: "admin",
  input: z.object({ name: accountName, password: newPassword, role }),
  output: user,
  audit: { subject: ({ name, role }) => `${name} as ${role}` },

  async handle({ name, password, role }, { service, access }) {
    const createdAt = service.host.clock.now();
    const passwordHash = await hashPassword(password);
    refuseUnlessDone(await access.edit({ edit: "addUser", user: { name, role, passwordHash, createdAt } }), name);
    return { name, role, createdAt: iso(createdAt) };
  },
});

export const updateUser = defineOperation({
  name: "users.update",
  summary: "Changes a person's role or password. A new password ends their sessions.",
  route: "PUT /users/{name}",
  role: "admin",
  input: z.object({ name: accountName, password: newPassword.optional(), role: role.optional() }),
  output: z.void(),
  audit: {
    subject: ({ name, role, password }) =>
      [name, role && `as ${role}`, password && "with a new password"].filter(Boolean).join(" "),
  },

  async handle({ name, password, role }, { access }) {
    const passwordHash = password === undefined ? undefined : await hashPassword(password);
    refuseUnlessDone(await access.edit({ edit: "changeUser", name, role, passwordHash }), name);
  },
});

export const removeUser = defineOperation({
  name: "users.remove",
  summary: "Removes a person and ends their sessions. Tokens that they made stay.",
  route: "DELETE /users/{name}",
  role: "admin",
  input: z.object({ name: accountName }),
  output: z.void(),
  handle: async ({ name }, { access }) => refuseUnlessDone(await access.edit({ edit: "removeUser", name }), name),
});
