import type { Caller } from "../model/roles.ts";
import { maskerFor } from "../operations/masks.ts";
import type { Context } from "../operations/operation.ts";
import { browserOf, originOf, STRANGER } from "./credentials.ts";
import type { Exchange } from "./exchange.ts";
import type { HttpParts } from "./server.ts";

export async function contextOf(parts: HttpParts, caller: Caller, exchange: Exchange): Promise<Context> {
  const { service, access } = parts;
  return {
    service,
    access,
    caller,
    mask: caller === STRANGER ? service.surroundings.mask : (await maskerFor(service, caller)).mask,
    origin: originOf(parts, exchange),
    browser: browserOf(parts, exchange),
    signal: whenOver(parts, exchange),
  };
}

function whenOver({ closing }: HttpParts, { env }: Exchange): AbortSignal {
  if (closing.aborted || env.outgoing.destroyed) return AbortSignal.abort();
  const over = new AbortController();
  closing.addEventListener("abort", () => over.abort(), { signal: over.signal });
  env.outgoing.on("close", () => over.abort());
  return over.signal;
}
