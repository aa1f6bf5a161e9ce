import { inParallel } from "../../../connectors/in-parallel.ts";
import type { Value } from "../../../model/value.ts";
import type { PushReply } from "../../../plugin/push.ts";
import type { PushContext, SourceContext } from "../../../plugin/trigger.ts";
import { answerDelivery } from "../../event-grid/answer.ts";
import { readDocument } from "../../event-grid/document.ts";
import type { Watch } from "../watch.ts";
import { followNotices } from "./follow-notices.ts";
import { aside, type NotificationFormat } from "./notice.ts";

const DELIVERIES_AT_ONCE = 4;

export function receivePush(
  context: PushContext<unknown>,
  watch: Watch,
  format: NotificationFormat,
): Promise<PushReply> {
  return answerDelivery(context, format.handshake, (document) =>
    followNotices(context, watch, format.read(document, context.host.settings.maxJsonDepth)),
  );
}

/** A message is deleted only once its outcome is stored. After a failure the queue hands it out again. */
export async function listenToQueue(
  context: SourceContext<unknown>,
  watch: Watch,
  format: NotificationFormat,
): Promise<void> {
  const { host, signal } = context;
  const queue = await watch.notifications?.openQueue?.(host, signal);
  if (!queue) return;
  const { maxJsonDepth } = host.settings;
  const deliveries = async function* () {
    while (!signal.aborted) yield await queue.receive();
  };
  await inParallel(deliveries(), DELIVERIES_AT_ONCE, async (messages) => {
    const parts = messages.flatMap(({ body }) => {
      const document = readMessage(body, maxJsonDepth);
      return document === undefined
        ? [aside("INVALID", "The message is not JSON.", body)]
        : format.read(document, maxJsonDepth);
    });
    if (parts.length > 0) await followNotices(context, watch, parts);
    await queue.delete(messages);
    context.healthy();
  });
}

// Event Grid writes base64 to a storage queue.
function readMessage(body: string, maxDepth: number): Value | undefined {
  return readDocument(body, maxDepth) ?? readDocument(Buffer.from(body, "base64"), maxDepth);
}
