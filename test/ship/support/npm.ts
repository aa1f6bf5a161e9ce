/** Keeps npm to its cache where it can, and from asking the registry for news. */
export const QUIET_NPM = {
  npm_config_prefer_offline: "true",
  npm_config_update_notifier: "false",
  npm_config_audit: "false",
};
