import { devNull } from "node:os";
import * as fc from "fast-check";

fc.configureGlobal({ seed: Number(process.env.FAST_CHECK_SEED ?? 1) });

// A developer's own cloud accounts, proxies and settings must not reach a test, or a process that it starts.
const AMBIENT = /^(AWS_|AZURE_|MSI_|IDENTITY_|SECRET_|PG|TRIPLINE_(?!TEST_)|(https?|all)_proxy$)/i;
for (const name of Object.keys(process.env)) {
  if (AMBIENT.test(name)) delete process.env[name];
}

Object.assign(process.env, {
  AWS_EC2_METADATA_DISABLED: "true",
  AWS_CONFIG_FILE: devNull,
  AWS_SHARED_CREDENTIALS_FILE: devNull,
  // No test reaches the machine's own container engines. Those that need one set up their own.
  DOCKER_HOST: `unix://${devNull}`,
  CONTAINER_HOST: `unix://${devNull}`,
});
