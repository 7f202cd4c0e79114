import { FixwatchError } from '../domain/errors.ts';
import type { InputRecord } from '../domain/records.ts';
import type { Injector } from '../simulation/drawn-injectors.ts';
import { createEventInjector, createInjector } from '../simulation/injector.ts';
import { NavigationFeed } from '../sources/navigation-feed.ts';
import { sortFiles } from '../sources/navigation-files.ts';
import type { ReadOptions } from '../sources/recording.ts';
import { decode } from './decode.ts';
import { checkLabelsFile, writeLabelsFile } from './labels-file.ts';
import { printProblem } from './terminal.ts';

export interface InjectOptions extends ReadOptions {
  attack?: string;
  event?: string;
  seed?: number;
  start: number;
  end?: number;
  size?: number;
  bearing?: number;
  loss?: number;
  recovery?: number;
  labels?: string;
  fixed?: boolean;
}

/** Prints a recording with an attack or an innocent event written into each of its devices. */
export async function inject(files: string[], options: InjectOptions): Promise<void> {
  const { attack, event, seed, start: startS, end: endS, size, labels, fixed = false } = options;
  const { bearing: bearingDeg, loss: lossS, recovery: recoveryS } = options;
  const kind = attack ?? event;
  if (kind === undefined)
    throw new FixwatchError('bad-argument', 'give --attack or --event; `fixwatch inject --help` lists them');
  if (endS !== undefined && endS <= startS)
    throw new FixwatchError('bad-argument', `--end (${endS}) must be after --start (${startS})`);
  if (labels !== undefined) checkLabelsFile(labels);
  const { recordings, navigation } = await sortFiles(files, options);
  if (recordings.length !== 1)
    throw new FixwatchError(
      'bad-argument',
      `give one recording, with any navigation files; there are ${recordings.length}`,
    );
  const request = { kind, seed, startS, endS, size, bearingDeg, lossS, recoveryS };
  const feed = new NavigationFeed(navigation);
  const injectors = new Map<string, Injector>();

  function injected(record: InputRecord): InputRecord | never[] {
    const injector =
      injectors.get(record.device) ??
      (attack === undefined ? createEventInjector(request, fixed, record) : createInjector(request, record));
    injectors.set(record.device, injector);
    return injector.apply(record) ?? [];
  }

  await decode(recordings[0], options, (batch) => feed.serve(batch).flatMap(injected));
  const all = [...injectors.values()];
  const written = all.flatMap((injector) => (injector.problem() === null && injector.label()) || []);
  if (written.length === 0) throw new FixwatchError('bad-input', `${recordings[0]}: ${all[0].problem()}`);
  for (const { description } of written) if (description) printProblem(recordings[0], `injected ${description}`);
  if (labels !== undefined) writeLabelsFile(labels, written, fixed);
}
