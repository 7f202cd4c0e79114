import { FixwatchError } from '../domain/errors.ts';
import type { InputRecord } from '../domain/records.ts';
import { createInjector, type Injector } from '../simulation/attacks/injector.ts';
import { NavigationFeed } from '../sources/navigation-feed.ts';
import { sortFiles } from '../sources/navigation-files.ts';
import type { ReadOptions } from '../sources/recording.ts';
import { decode } from './decode.ts';

export interface InjectOptions extends ReadOptions {
  attack: string;
  start: number;
  end?: number;
  size?: number;
  bearing?: number;
  loss?: number;
  recovery?: number;
}

/** Prints a recording with an attack written into each of its devices. */
export async function inject(files: string[], options: InjectOptions): Promise<void> {
  const {
    attack: kind,
    start: startS,
    end: endS,
    size,
    bearing: bearingDeg,
    loss: lossS,
    recovery: recoveryS,
  } = options;
  if (endS !== undefined && endS <= startS)
    throw new FixwatchError('bad-argument', `--end (${endS}) must be after --start (${startS})`);
  const { recordings, navigation } = await sortFiles(files, options);
  if (recordings.length !== 1)
    throw new FixwatchError(
      'bad-argument',
      `give one recording, with any navigation files; there are ${recordings.length}`,
    );
  const feed = new NavigationFeed(navigation);
  const injectors = new Map<string, Injector>();

  function attacked(record: InputRecord): InputRecord | never[] {
    const injector =
      injectors.get(record.device) ??
      createInjector({ kind, startS, endS, size, bearingDeg, lossS, recoveryS }, record);
    injectors.set(record.device, injector);
    return injector.apply(record) ?? [];
  }

  await decode(recordings[0], options, (batch) => feed.serve(batch).flatMap(attacked));
  const problems = [...injectors.values()].map((injector) => injector.problem());
  if (!problems.includes(null)) throw new FixwatchError('bad-input', `${recordings[0]}: ${problems[0]}`);
}
