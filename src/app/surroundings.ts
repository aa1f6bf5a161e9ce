import { isPublicHoliday } from "../calendar/holidays.ts";
import { createHttpClient } from "../connectors/http/client.ts";
import type { Flow } from "../flow/compiled.ts";
import type { Surroundings } from "../flow/scope.ts";
import type { ScopeFunctions, TemplateRequest } from "../model/template.ts";
import type { Host } from "../plugin/ports.ts";
import { readKeyValue } from "../store/key-values.ts";
import type { Store } from "../store/store.ts";
import { createSecrets, environmentValues } from "./secrets.ts";
import type { Settings } from "./settings.ts";
import { createVaults } from "./vault.ts";

/** Without a store there is no `kv()`. */
export function createSurroundings(
  host: Host,
  env: NodeJS.ProcessEnv,
  settings: Settings,
  store?: Store,
): Surroundings {
  const secrets = createSecrets({ env, directory: settings.secretsDir });
  const vault = createVaults(settings, env, store);
  const functions = {
    now: () => host.clock.now(),
    secret: (name: string) => secrets.read(name),
    isPublicHoliday,
    http: (request: TemplateRequest) => host.shared(createHttpClient).text(request),
  };
  const byFlow = new WeakMap<Flow, ScopeFunctions>();
  const functionsOf = ({ key, namespace: own }: Flow): ScopeFunctions => ({
    ...functions,
    vault: vault(key),
    kv: store && ((name, namespace = own) => readKeyValue(store.read, namespace, name, host.clock.now())),
  });
  return {
    envs: environmentValues(env),
    mask: (text) => secrets.mask(text),
    hasSecrets: secrets.hasSecrets,
    vault,
    functions: (flow) => byFlow.getOrInsertComputed(flow, functionsOf),
  };
}
