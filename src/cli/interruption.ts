/** Aborts at the first Ctrl-C or SIGTERM, so that a command can tidy up. A second ends the process as usual. */
export function whenInterrupted(): AbortSignal {
  const interrupted = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => interrupted.abort());
  return interrupted.signal;
}
