import { isPublicHoliday } from "../calendar/holidays.ts";
import { createHttpClient } from "../connectors/http/client.ts";
import type { Surroundings } from "../flow/scope.ts";
import type { TemplateRequest } from "../model/template.ts";
import type { Host } from "../plugin/ports.ts";
import { createSecrets, environmentValues } from "./secrets.ts";
import type { Settings } from "./settings.ts";
import { createVaults } from "./vault.ts";

export function createSurroundings(host: Host, env: NodeJS.ProcessEnv, settings: Settings): Surroundings {
  const secrets = createSecrets({ env, directory: settings.secretsDir });
  const vault = createVaults(settings, env);
  const functions = {
    now: () => host.clock.now(),
    secret: (name: string) => secrets.read(name),
    isPublicHoliday,
    http: (request: TemplateRequest) => host.shared(createHttpClient).text(request),
  };
  return {
    envs: environmentValues(env),
    mask: (text) => secrets.mask(text),
    vault,
    functions: ({ key, secrets: { inputs, outputs } }) =>
      inputs.length + outputs.length === 0 ? functions : { ...functions, vault: vault(key) },
  };
}
