import { z } from "zod";
import { ROLES } from "../../model/roles.ts";

/** Without a space or a colon, so that nobody can pass for "service token" or "token:ci" in the record of changes. */
export const accountName = z
  .string()
  .trim()
  .toLowerCase()
  .normalize()
  .regex(/^[\p{L}\p{N}][\p{L}\p{N}._@+-]{0,99}$/u, "A name is up to 100 letters, digits and . _ @ + -");

export const newPassword = z.string().min(10, "A password has at least 10 characters").max(1000);

export const role = z
  .enum(ROLES)
  .describe("A viewer reads. An operator also runs things. An admin also edits flows and people.");

export const caller = z.object({ name: z.string(), role });
