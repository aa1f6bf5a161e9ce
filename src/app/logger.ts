import { pino } from "pino";
import type { Logger } from "../model/log.ts";
import { type Masker, maskValue } from "../model/masking.ts";
import { inert } from "../model/terminal.ts";
import type { Data } from "../model/value.ts";
import type { Settings } from "./settings.ts";

export function isPretty({ logFormat }: Settings): boolean {
  return logFormat === "auto" ? process.stdout.isTTY === true : logFormat === "pretty";
}

/** The service's own log, on standard output. */
export async function createLogger(settings: Settings, masker: Masker): Promise<Logger> {
  const pretty = isPretty(settings);
  const stream = pretty ? (await import("pino-pretty")).default({ sync: true, singleLine: true }) : process.stdout;
  const log = pino(
    {
      level: settings.logLevel,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      serializers: { err: (described) => described },
    },
    stream,
  );
  const shown: Masker = { mask: (text) => (pretty ? inert(masker.mask(text)) : masker.mask(text)) };
  const at =
    (level: keyof Logger): Logger[keyof Logger] =>
    (fields, message) => {
      if (!log.isLevelEnabled(level)) return;
      const data = "err" in fields ? { ...fields, err: describeThrown(fields.err) } : fields;
      log[level](maskValue(data as Data, shown), shown.mask(message));
    };
  return { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
}

/** Leaves out an error's own fields, where libraries put whole requests with their credentials. */
function describeThrown(error: unknown): Data | string {
  if (!(error instanceof Error)) return String(error);
  const { type, message, stack } = pino.stdSerializers.err(error);
  return { type, message, stack };
}
