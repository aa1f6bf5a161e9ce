export interface QueueMessage {
  id: string;
  body: string;
  /** Proves this delivery, to delete the message. */
  receipt: string;
}

/** A queue whose messages come back unless they are deleted. */
export interface MessageQueue {
  /** Waits a while for messages, and gives none if none come. */
  receive(): Promise<QueueMessage[]>;
  delete(messages: readonly Pick<QueueMessage, "id" | "receipt">[]): Promise<void>;
}
