import { closeSync } from 'node:fs';
import { isatty } from 'node:tty';
import { printProblem } from './terminal.ts';

/** Aborts on the first SIGINT or SIGTERM. A second one ends the process at once. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM'])
    process.on(name, () => (controller.signal.aborted ? process.exit(2) : controller.abort()));
  return controller.signal;
}

/** For a command that monitors. It outlives SIGHUP, which log rotation and a closing terminal send. */
export function serviceSignal(): AbortSignal {
  process.on('SIGHUP', () => printProblem('SIGHUP', 'going on unchanged; restart it to read new settings'));
  // Node.js aborts at its exit when it cannot reset a terminal that has closed.
  const terminals = [0, 1, 2].filter((descriptor) => isatty(descriptor));
  process.on('exit', () => {
    for (const descriptor of terminals) if (!isatty(descriptor)) closeSync(descriptor);
  });
  return stopSignal();
}
