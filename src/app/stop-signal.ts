/** Aborts on the first SIGINT or SIGTERM. A second one ends the process at once. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  // The listeners stay: the lock file's clean-up raises the signal again as soon as it finds itself the only one.
  for (const name of ['SIGINT', 'SIGTERM'])
    process.on(name, () => (controller.signal.aborted ? process.exit(2) : controller.abort()));
  return controller.signal;
}
