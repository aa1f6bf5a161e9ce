import { z } from "zod";
import { ROLES } from "../../model/roles.ts";
import { defineOperation } from "../operation.ts";

export const whoAmI = defineOperation({
  name: "session.me",
  summary: "Says whose credential this is.",
  route: "GET /me",
  role: "viewer",
  input: z.object({}),
  output: z.object({ name: z.string(), role: z.enum(ROLES) }),
  handle: (_input, { caller }) => caller,
});

export const peopleOperations = [whoAmI];
