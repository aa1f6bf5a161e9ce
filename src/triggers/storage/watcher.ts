import { z } from "zod";
import type { ObjectView } from "../../connectors/object-store/object-data.ts";
import type { Data } from "../../model/value.ts";
import type { Definition } from "../../plugin/definition.ts";
import { defineTrigger, type TriggerDefinition } from "../../plugin/trigger.ts";
import { afterExecution, beforeExecution, wantsAftercare } from "./aftercare.ts";
import { watchProblems } from "./checks.ts";
import { explain } from "./explain.ts";
import { openFired } from "./fired-object.ts";
import type { NotificationFormat } from "./notifications/notice.ts";
import { listenToQueue, receivePush } from "./notifications/receive.ts";
import { poll } from "./poll.ts";
import type { StorageEventData } from "./storage-event.ts";
import type { Watch } from "./watch.ts";

const MINUTE = 60_000;

export interface WatcherKind<Schema extends z.ZodObject> extends Definition<Schema> {
  watch(config: z.output<Schema>): Watch;
  view: ObjectView;
  /** A second name for `trigger.objects`. */
  listName?: string;
  notifications?: NotificationFormat;
}

/** The one watcher, as a trigger for one kind of store. */
export function defineWatcher<Schema extends z.ZodObject>(kind: WatcherKind<Schema>): TriggerDefinition<Schema> {
  const { watch, view, listName, notifications: format, ...definition } = kind;
  const object = view.schema.extend({
    changeType: z.enum(["CREATE", "UPDATE", "DELETE"]).describe("What happened to it."),
  });

  return defineTrigger({
    ...definition,
    concurrent: false,
    event: z.object({
      objects: z.array(object).describe("The objects that fired."),
      ...(listName && { [listName]: z.array(object).describe("The same as `objects`.") }),
      object: object.describe("The first of them."),
      count: z.int().describe("How many they are."),
      marker: object.optional().describe("The `completeWhen` marker."),
    }),

    check(context) {
      definition.check?.(context);
      for (const problem of watchProblems(context, watch)) context.report(problem);
    },

    variables(data) {
      // A refused notification, or an event that someone wrote by hand, is shown as it came.
      if (data.bucket === undefined || !Array.isArray(data.objects)) return data;
      const { bucket, objects: fired, marker } = data as StorageEventData;
      const objects = fired.map((record) => view.show(bucket, record));
      const variables: Data = {
        objects,
        object: objects[0],
        count: objects.length,
        marker: marker && view.show(bucket, marker),
      };
      if (listName) variables[listName] = objects;
      return variables;
    },
    source(config) {
      const { account, root } = watch(config);
      return `${account} ${root}`;
    },

    pollInterval(config) {
      const { interval, notifications } = watch(config);
      return interval ?? (notifications ? 15 * MINUTE : MINUTE);
    },
    poll: (context) => poll(context, watch(context.config)),

    ...(format && {
      pushKey: (config) => watch(config).notifications?.key,
      receive: (context) => receivePush(context, watch(context.config), format),
      listens: (config) => watch(config).notifications?.openQueue !== undefined,
      listen: (context) => listenToQueue(context, watch(context.config), format),
    }),

    openFile: (context, name) => openFired(context, watch(context.config), name),
    followUp: {
      wanted: wantsAftercare,
      before: (context) => beforeExecution(context, watch(context.config)),
      after: (context, state) => afterExecution(context, watch(context.config), state),
    },
    explain: (context, address) => explain(context, watch(context.config), address),
  });
}
