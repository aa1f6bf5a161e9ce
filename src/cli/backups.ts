import { counted } from "../model/words.ts";
import type { BackupReport } from "./app.ts";

export function contentsOf({ executions, events, files }: BackupReport): string {
  return `${counted(executions, "execution")}, ${counted(events, "event")} and ${counted(files, "file")}`;
}
