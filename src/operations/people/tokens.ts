import { z } from "zod";
import { TriplineError } from "../../model/problem.ts";
import { allTokens } from "../../store/queries/people.ts";
import { instant, iso } from "../fields.ts";
import { notFound } from "../find.ts";
import { listOf, wholeList } from "../lists.ts";
import { defineOperation } from "../operation.ts";
import { DAY_MS } from "./access.ts";
import { accountName, role } from "./fields.ts";

export const listTokens = defineOperation({
  name: "tokens.list",
  summary: "Lists the API tokens, without their secrets.",
  route: "GET /tokens",
  role: "admin",
  input: z.object({}),
  output: listOf(
    z.object({ name: z.string(), role, createdAt: instant, createdBy: z.string(), expiresAt: instant.optional() }),
  ),

  async handle(_input, { service }) {
    const results = (await allTokens(service.store.read)).map(({ name, role, createdAt, createdBy, expiresAt }) => ({
      name,
      role: role ?? "viewer",
      createdAt: iso(createdAt),
      createdBy: createdBy ?? "",
      expiresAt: iso(expiresAt),
    }));
    return wholeList(results);
  },
});

export const createToken = defineOperation({
  name: "tokens.create",
  summary: "Makes an API token. Its secret is shown this once.",
  route: "POST /tokens",
  role: "admin",
  input: z.object({
    name: accountName,
    role,
    days: z.int().min(1).max(36_500).optional().describe("How long it lasts. Without this, until it is revoked."),
  }),
  output: z.object({ name: z.string(), role, token: z.string() }),
  audit: { subject: ({ name, role }) => `${name} as ${role}` },

  async handle({ name, role, days }, { access, caller }) {
    const token = await access.issue({
      kind: "token",
      name,
      role,
      createdBy: caller.name,
      lasts: days && days * DAY_MS,
    });
    if (token) return { name, role, token };
    const problem = `The token ${name} already exists.`;
    throw new TriplineError("token.exists", { kind: "conflict", problem, fix: "Revoke it, or choose another name." });
  },
});

export const revokeToken = defineOperation({
  name: "tokens.revoke",
  summary: "Ends an API token at once, on every node.",
  route: "DELETE /tokens/{name}",
  role: "admin",
  input: z.object({ name: accountName }),
  output: z.void(),

  async handle({ name }, { access }) {
    if ((await access.edit({ edit: "revokeToken", name })) !== "done") throw notFound("token", name);
  },
});
