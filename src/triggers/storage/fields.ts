import { z } from "zod";
import { selectionFields } from "../../connectors/object-store/selection.ts";
import { duration } from "../../plugin/fields.ts";

const change = z.enum(["CREATE", "UPDATE", "CREATE_OR_UPDATE", "DELETE"]);

/** The keys that mean the same for a bucket, a container and a folder. */
export const watchFields = {
  ...selectionFields,
  on: z
    .union([change, z.array(change).min(1)])
    .default("CREATE_OR_UPDATE")
    .describe("Which changes fire. Writing the same bytes again is an update."),
  existing: z
    .enum(["FIRE", "SKIP"])
    .default("FIRE")
    .describe("Whether what was there when the trigger first started fires too."),
  ignoreEmpty: z.boolean().default(true).describe("Holds back objects of zero bytes until they gain content."),
  maxFiles: z.int().min(1).default(1).describe("Most objects in one execution. The rest go into further ones."),
  maxKeys: z.int().min(1).optional().describe("Caps `maxFiles`. Every object is still listed."),
  completeWhen: z
    .string()
    .regex(/^[^/]+$/, "Give the marker's name alone, such as _SUCCESS, and choose its folders with `prefix`.")
    .optional()
    .describe("A marker's name, such as `_SUCCESS`. When one lands, its folder fires once with all its files."),
  action: z
    .enum(["NONE", "MOVE", "DELETE"])
    .default("NONE")
    .describe("What becomes of the version that fired, once its execution has succeeded."),
  actionAt: z
    .enum(["SUCCESS", "START"])
    .default("SUCCESS")
    .describe("START acts before the first task instead. The object's `uri` stays readable."),
};

/** The keys of a trigger on a cloud store, which can also be told of changes. */
export const cloudFields = {
  filter: z
    .enum(["FILES", "DIRECTORY", "BOTH"])
    .optional()
    .describe("DIRECTORY fires for folder markers in place of files. Otherwise they never fire."),
  interval: duration().optional().describe("Time between listings: PT1M, or PT15M with `notifications`."),
  poll: z.boolean().default(true).describe("False ends the listings, so that a lost notification is a lost event."),
};

export const notificationFields = {
  key: z.string().min(1).optional().describe("Takes pushes at the trigger's URL, which ends in this secret."),
  poll: z.boolean().optional().describe("The same as the trigger's `poll`."),
};

export function onFailureField<Place extends z.ZodType>(place: Place): z.ZodOptional<z.ZodObject<{ moveTo: Place }>> {
  return z
    .strictObject({ moveTo: place.describe("Where the object goes.") })
    .optional()
    .describe("Quarantine for an object whose execution failed.");
}
