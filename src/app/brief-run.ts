import { setFlagsFromString } from 'node:v8';

/** For work of a few seconds, of which V8's optimizing compiler would take half: it starts later, and inlines less. */
export function tuneForBriefRun(): void {
  setFlagsFromString('--interrupt-budget=600000');
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=200');
  setFlagsFromString('--no-turbo-loop-peeling');
}
