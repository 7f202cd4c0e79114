import { closeSync } from 'node:fs';
import { isatty } from 'node:tty';

/** Aborts on the first SIGINT or SIGTERM. A second one ends the process at once. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM'])
    process.on(name, () => (controller.signal.aborted ? process.exit(2) : controller.abort()));
  return controller.signal;
}

let hangUp: (() => void) | null = null;
let missedHangUp = false;

/** It is also called for a SIGHUP that came during the start, since the files may have been read before that. */
export function onHangUp(act: () => void): void {
  hangUp = act;
  if (missedHangUp) act();
}

/** For a command that monitors. It outlives SIGHUP, which log rotation and a closing terminal send. */
export function serviceSignal(): AbortSignal {
  process.on('SIGHUP', () => {
    missedHangUp = hangUp === null;
    hangUp?.();
  });
  // Node.js aborts at its exit when it cannot reset a terminal that has closed.
  const terminals = [0, 1, 2].filter((descriptor) => isatty(descriptor));
  process.on('exit', () => {
    for (const descriptor of terminals) if (!isatty(descriptor)) closeSync(descriptor);
  });
  return stopSignal();
}
