import { z } from "zod";
import { TriplineError } from "../../model/problem.ts";
import { findUser, hasAdministrator } from "../../store/queries/people.ts";
import type { UserRow } from "../../store/rules/people.ts";
import { type Context, defineOperation } from "../operation.ts";
import { DAY_MS, hashSecret } from "./access.ts";
import { accountName, caller, newPassword } from "./fields.ts";
import { hashPassword, isPassword, NO_ONES_HASH } from "./passwords.ts";

const SESSION_MS = 14 * DAY_MS;

function wrongPassword(): TriplineError {
  return new TriplineError("access.wrong-password", {
    kind: "unauthorized",
    problem: "The name or the password is wrong.",
  });
}

async function checkPassword(
  name: string,
  password: string,
  { service, access, browser }: Context,
): Promise<UserRow | undefined> {
  const takeBack = access.attempts.take(name, browser.address);
  const user = await findUser(service.store.read, name);
  if (!(await isPassword(password, user?.passwordHash ?? NO_ONES_HASH))) return undefined;
  takeBack();
  return user;
}

async function beginSession(
  { name, role, passwordHash }: UserRow,
  { access, browser }: Context,
): Promise<z.output<typeof caller>> {
  const secret = await access.issue({ kind: "session", name, lasts: SESSION_MS }, passwordHash);
  if (!secret) throw wrongPassword();
  browser.setSession(secret);
  return { name, role };
}

export const getSession = defineOperation({
  name: "session.get",
  summary: "Says whose credential this is.",
  route: "GET /me",
  role: "viewer",
  input: z.object({}),
  output: caller,
  handle: (_input, context) => context.caller,
});

export const signIn = defineOperation({
  name: "session.signIn",
  summary: "Signs a person in, and sets the session's cookie.",
  route: "POST /session",
  role: "anyone",
  input: z.object({ name: accountName, password: z.string().max(1000) }),
  output: caller,
  audit: false,

  async handle({ name, password }, context) {
    const user = await checkPassword(name, password, context);
    if (user) return beginSession(user, context);
    if (await hasAdministrator(context.service.store.read)) throw wrongPassword();
    throw new TriplineError("access.no-administrator", {
      kind: "unauthorized",
      problem: "The name or the password is wrong, and there is no administrator yet.",
      fix: "Open the setup link that the service printed when it started.",
    });
  },
});

export const signOut = defineOperation({
  name: "session.signOut",
  summary: "Ends this session.",
  route: "DELETE /session",
  role: "viewer",
  input: z.object({}),
  output: z.void(),
  audit: false,

  async handle(_input, { access, browser }) {
    if (browser.session) await access.edit({ edit: "endSession", hash: hashSecret(browser.session) });
    browser.setSession(undefined);
  },
});

export const setUp = defineOperation({
  name: "session.setUp",
  summary: "Creates the first administrator with the code from the setup link, and signs them in.",
  route: "POST /setup",
  role: "anyone",
  input: z.object({
    code: z.string().describe("What follows the # in the link."),
    name: accountName,
    password: newPassword,
  }),
  output: caller,
  audit: { subject: ({ name }) => name },

  async handle({ code, name, password }, context) {
    const { service, access, browser } = context;
    access.attempts.take("", browser.address);
    const user: UserRow = {
      name,
      role: "admin",
      passwordHash: await hashPassword(password),
      createdAt: service.host.clock.now(),
    };
    if ((await access.edit({ edit: "addUser", user, setupHash: hashSecret(code) })) === "done")
      return beginSession(user, context);
    throw new TriplineError("access.bad-setup-link", {
      kind: "unauthorized",
      problem: "This setup link is wrong, used or over a day old.",
      fix: "Sign in, or start the service again for a new link. `tripline users add` works too.",
    });
  },
});

export const changePassword = defineOperation({
  name: "session.changePassword",
  summary: "Changes your own password, and ends your other sessions.",
  route: "PUT /me/password",
  role: "viewer",
  input: z.object({ current: z.string().max(1000), password: newPassword }),
  output: z.void(),

  async handle({ current, password }, context) {
    const { name } = context.caller;
    if (!(await checkPassword(name, current, context))) {
      throw new TriplineError("access.wrong-password", { problem: `That is not the current password of ${name}.` });
    }
    const keepSession = hashSecret(context.browser.session ?? "");
    await context.access.edit({ edit: "changeUser", name, passwordHash: await hashPassword(password), keepSession });
  },
});
