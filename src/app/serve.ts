import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { setFlagsFromString } from "node:v8";
import type { Flags } from "../cli/app.ts";
import { print } from "../cli/output.ts";
import { HttpServer } from "../http/server.ts";
import type { Logger } from "../model/log.ts";
import type { Masker } from "../model/masking.ts";
import { Access } from "../operations/people/access.ts";
import type { Service } from "../operations/service.ts";
import { createLogger, isPretty } from "./logger.ts";
import { readSettings } from "./read-settings.ts";
import { createSecrets } from "./secrets.ts";
import { startService } from "./service.ts";
import { requireTokenInCluster, serviceToken } from "./token.ts";
import { welcome } from "./welcome.ts";

const SIGNALS = ["SIGTERM", "SIGINT"] as const;

export async function serve(flags: Flags): Promise<void> {
  // V8 takes objects that wait for a commit to be long-lived, and would make all their kind in its old space.
  setFlagsFromString("--no-allocation-site-pretenuring");
  // Little survives in its young space, so helper threads cost more than they save, and take the store's core.
  setFlagsFromString("--no-parallel-scavenge");
  const settings = readSettings(flags, process.env);
  requireTokenInCluster(settings);
  let service: Service | undefined;
  // The service learns of more secrets as it runs, but logs before it has started too.
  const secrets = createSecrets({ env: process.env, directory: settings.secretsDir });
  const masker: Masker = { mask: (text) => (service?.surroundings ?? secrets).mask(text) };
  const logger = await createLogger(settings, masker);
  const toldToStop = firstSignal(logger);

  const http = new HttpServer({ ...settings, uiFolder: fileURLToPath(new URL("ui", import.meta.url)) });
  await http.listen();
  try {
    service = await startService({ settings, logger });
    const access = new Access(service, await serviceToken(settings));
    await writeFile(join(settings.data, "url"), `${http.url}\n`);
    const url = settings.publicUrl ?? http.url;
    const setupLink = await access.setupLink(url);
    http.serve(service, access);
    logger.info({ url }, "Tripline is ready");
    if (isPretty(settings)) print(await welcome({ service, settings, url, setupLink }));
    else if (setupLink) logger.warn({ link: setupLink }, "Open this link once to create the administrator");
    await toldToStop;
  } finally {
    // The port stays open meanwhile: events that arrive during the drain are stored, and run after the next start.
    await service?.stop();
    await http.close();
  }
  logger.info({}, "Tripline has stopped");
  // A task that ignored its abort must not keep the process, since its execution is now another's to run.
  setTimeout(() => process.exit(), 1000).unref();
}

/** A terminal sends Ctrl-C to `npm start` too, which passes it on at once, so a quick repeat is the same signal. */
const REPEAT_MS = 500;

function firstSignal(logger: Logger): Promise<void> {
  return new Promise((resolve) => {
    let firstAt: number | undefined;
    const onSignal = (signal: string): void => {
      if (firstAt === undefined)
        logger.info({ signal }, "Stopping once running tasks finish. Signal again to stop now");
      firstAt ??= performance.now();
      if (performance.now() - firstAt > REPEAT_MS) process.exit(1);
      resolve();
    };
    for (const signal of SIGNALS) process.on(signal, onSignal);
  });
}
