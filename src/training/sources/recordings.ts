import { FixwatchError, messageOf } from '../../domain/errors.ts';
import { Random } from '../../domain/random.ts';
import type { Frame, InputRecord } from '../../domain/records.ts';
import type { FeatureSet } from '../../features/feature-set.ts';
import { frameRecord, startFraming } from '../../features/framing.ts';
import { type LabelledInterval, type LabelledRecording, placeIn } from '../../sources/labelled-set.ts';
import { readRecording } from '../../sources/recording.ts';
import { attack, clean, Dataset, groupBy, type Provenance, requireRoom, type Series, unscored } from '../dataset.ts';
import type { TrainingSettings } from '../settings.ts';
import type { Reporter } from '../train.ts';
import { flightTakes } from './flight-takes.ts';
import { receiverTakes } from './receiver-takes.ts';
import { seriesOf } from './series.ts';

export interface RecordingSource extends Provenance {
  attacks: LabelledInterval[];
  read(): AsyncIterable<InputRecord[]>;
}

export interface RecordingOptions extends Pick<TrainingSettings, 'cause' | 'seed'> {
  /** Adds attacked copies of the recordings that hold no attack. */
  inject: boolean;
}

const framesToChooseBy = 50;

export function fileSource({
  file,
  name,
  attacks,
  credit,
  licence,
}: Pick<LabelledRecording, 'file' | 'name' | 'attacks' | 'credit' | 'licence'>): RecordingSource {
  async function* read(): AsyncGenerator<InputRecord[]> {
    try {
      yield* readRecording(file);
    } catch (error) {
      throw new FixwatchError(
        error instanceof FixwatchError ? error.code : 'unreadable',
        `${file}: ${messageOf(error)}`,
      );
    }
  }
  return { name, attacks, credit, licence, read };
}

async function setsCarriedBy(source: RecordingSource, sets: readonly FeatureSet[]): Promise<FeatureSet[]> {
  const framing = startFraming();
  const carried = new Set<FeatureSet>();
  let frames = 0;
  for await (const batch of source.read()) {
    for (const record of batch) {
      const frame = frameRecord(framing, record);
      if (frame === null) continue;
      for (const set of sets) if (set.kind === frame.kind && set.carried(frame)) carried.add(set);
      if (carried.size > 0 && ++frames === framesToChooseBy) return [...carried];
    }
  }
  return [...carried];
}

/** The first of the sets that every usable recording carries. */
export async function chooseSet(sources: RecordingSource[], sets: readonly FeatureSet[]): Promise<FeatureSet> {
  const carried: FeatureSet[][] = [];
  for (const source of sources) carried.push(await setsCarriedBy(source, sets));
  const usable = carried.filter((own) => own.length > 0);
  const common = sets.find((set) => usable.every((own) => own.includes(set)));
  if (usable.length === 0)
    throw new FixwatchError('bad-input', `nothing to learn from: the recordings have ${sets[sets.length - 1].needs}`);
  if (common === undefined)
    throw new FixwatchError(
      'bad-argument',
      'the recordings are of both vehicles and receivers; choose one with --features',
    );
  return common;
}

/** Attacks of the other cause are neither. A frame without the intervals' clock keeps the label of the last one. */
export function labelsFrom(attacks: LabelledInterval[], cause: TrainingSettings['cause']): (frame: Frame) => number {
  let label = attacks.length === 0 ? clean : unscored;
  return (frame) => {
    const places = attacks.map((interval) => placeIn(interval, frame));
    const running = attacks.filter((_, index) => places[index] === 0);
    if (running.some((interval) => (interval.cause === 'jamming') === (cause === 'jamming'))) label = attack;
    else if (running.length > 0) label = unscored;
    else if (!places.includes(null)) label = clean;
    return label;
  };
}

function seriesOfDevice(
  records: InputRecord[],
  recording: string,
  source: RecordingSource,
  set: FeatureSet,
  options: RecordingOptions,
  random: Random,
): Series[] {
  const labelAt = labelsFrom(source.attacks, options.cause);
  const clocksS: number[] = [];
  function noteAndLabel(frame: Frame): number {
    clocksS.push(set.kind === 'vehicle' ? (frame.uptimeS ?? Number.NaN) : frame.timeS);
    return labelAt(frame);
  }
  const series = [seriesOf(set, { records, labelAt: noteAndLabel }, recording, false)];
  if (options.inject && source.attacks.length === 0) {
    const takes =
      set.kind === 'vehicle'
        ? flightTakes(records, clocksS, options.cause, random)
        : receiverTakes(records, clocksS, set, options.cause, random);
    for (const take of takes) series.push(seriesOf(set, take, recording, true));
  }
  return series.filter(({ labels }) => labels.length > 0);
}

export async function readRecordings(
  sources: RecordingSource[],
  set: FeatureSet,
  options: RecordingOptions,
  reporter: Reporter,
): Promise<Dataset> {
  const random = new Random(options.seed);
  const series: Series[] = [];
  const used: Provenance[] = [];
  for (const [index, source] of sources.entries()) {
    reporter.progress('reading', `${index + 1} of ${sources.length}, ${source.name}`);
    const batches: InputRecord[][] = [];
    for await (const batch of source.read()) batches.push(batch);
    const devices = groupBy(batches.flat(), ({ device }) => device);
    const own = [...devices].flatMap(([device, records]) =>
      seriesOfDevice(
        records,
        devices.size > 1 ? `${source.name} ${device}` : source.name,
        source,
        set,
        options,
        random,
      ),
    );
    if (own.length === 0) reporter.warn(`${source.name} is left out: it gives no "${set.name}" rows (${set.needs})`);
    else used.push(source);
    series.push(...own);
    requireRoom(series.reduce((sum, { values }) => sum + values.length, 0));
  }
  return new Dataset(set, set.features, series, used);
}
