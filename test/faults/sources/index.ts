import { kafka } from "./kafka.ts";
import { azurite, minio } from "./objects.ts";
import { schedule, windows } from "./time.ts";
import { scripts, webhooks } from "./webhooks.ts";

export const SOURCES = { webhooks, scripts, kafka, minio, azurite, schedule, windows };
export type SourceName = keyof typeof SOURCES;
