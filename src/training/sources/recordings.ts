import { FixwatchError, messageOf } from '../../domain/errors.ts';
import { Random } from '../../domain/random.ts';
import type { Frame, InputRecord } from '../../domain/records.ts';
import type { FeatureSet } from '../../features/feature-set.ts';
import { frameRecord, startFraming } from '../../features/framing.ts';
import { type LabelledInterval, type LabelledRecording, placeIn } from '../../sources/labelled-set.ts';
import { readRecording } from '../../sources/recording.ts';
import { attack, clean, Dataset, groupBy, type Provenance, type Series, unscored } from '../dataset.ts';
import type { TrainingSettings } from '../settings.ts';
import type { Reporter } from '../train.ts';
import { flightTakes } from './flight-takes.ts';
import { receiverTakes } from './receiver-takes.ts';
import { seriesOf, startDevice } from './series.ts';

export interface RecordingSource extends Provenance {
  attacks: LabelledInterval[];
  fixed?: boolean;
  /** Its clock is known to run free, so that it may warm or be reset. */
  crystal?: boolean;
  read(): AsyncIterable<InputRecord[]>;
}

export interface RecordingOptions extends Pick<TrainingSettings, 'cause' | 'seed'> {
  /** Adds attacked copies of the recordings that hold no attack. */
  inject: boolean;
}

/** A stretch that is only made once it is wanted. */
type Offered = { make(): Series; odds: number };

const framesToChooseBy = 50;
/** The records and signals that are read at once, and the values of all rows: about 100 and 200 MB. */
const memoryLimits = { signals: 250_000, values: 50_000_000 };
/** Folds and scores take as much room for each row as this many values. */
const valuesPerRow = 25;
/** The threshold rests on the recorded hours, so a sample favours them over the copies by this much. */
const recordedOdds = 8;

export function fileSource({
  file,
  name,
  attacks,
  credit,
  licence,
  fixed,
}: Pick<LabelledRecording, 'file' | 'name' | 'attacks' | 'fixed' | 'credit' | 'licence'>): RecordingSource {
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
  return { name, attacks, credit, licence, fixed, read };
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
    if (running.some((interval) => cause === 'either' || (interval.cause === 'jamming') === (cause === 'jamming')))
      label = attack;
    else if (running.length > 0) label = unscored;
    else if (!places.includes(null)) label = clean;
    return label;
  };
}

/** One device of a source, whose records come in parts. */
function openDevice(name: string, source: RecordingSource, set: FeatureSet, options: RecordingOptions, random: Random) {
  const labelAt = labelsFrom(source.attacks, options.cause);
  const installation = { fixed: source.fixed ?? false, crystal: source.crystal ?? false };
  const device = startDevice(set, installation.fixed);
  return function* seriesOfPart(records: InputRecord[]): Generator<Offered> {
    const clocksS: number[] = [];
    function noteAndLabel(frame: Frame): number {
      clocksS.push(set.kind === 'vehicle' ? (frame.uptimeS ?? Number.NaN) : frame.timeS);
      return labelAt(frame);
    }
    const recorded = seriesOf(set, { records, labelAt: noteAndLabel }, name, false, device);
    if (recorded.labels.length === 0) return;
    yield { make: () => recorded, odds: recordedOdds };
    if (!options.inject || source.attacks.length > 0) return;
    const takes =
      set.kind === 'vehicle'
        ? flightTakes(records, clocksS, options.cause, random)
        : receiverTakes(records, clocksS, installation, options.cause, random);
    for (const take of takes) yield { make: () => seriesOf(set, take, name, true), odds: 1 };
  };
}

async function* partsOf(source: RecordingSource, most: number): AsyncGenerator<InputRecord[]> {
  let [part, size]: [InputRecord[], number] = [[], 0];
  for await (const batch of source.read()) {
    for (const record of batch) {
      part.push(record);
      size += 1 + (record.epoch?.signals.length ?? 0);
      if (size < most) continue;
      yield part;
      [part, size] = [[], 0];
    }
  }
  yield part;
}

/** Reads any amount. Of more than `limits.values`, it keeps an even sample of whole stretches. */
export async function readRecordings(
  sources: RecordingSource[],
  set: FeatureSet,
  options: RecordingOptions,
  reporter: Reporter,
  limits = memoryLimits,
): Promise<Dataset> {
  const random = new Random(options.seed);
  const lots = new Random(-options.seed);
  let kept: { series: Series; lot: number }[] = [];
  let [values, share] = [0, 1];
  const roomOf = (series: Series): number => series.values.length + valuesPerRow * series.labels.length;
  function offer({ make, odds }: Offered): void {
    const lot = lots.uniform() / odds;
    const series = lot < share ? make() : null;
    if (!series?.labels.length) return;
    kept.push({ series, lot });
    for (values += roomOf(series); values > limits.values && kept.length > 1; ) {
      share *= 0.9;
      kept = kept.filter((each) => each.lot < share);
      values = kept.reduce((sum, each) => sum + roomOf(each.series), 0);
    }
  }
  const used = new Set<Provenance>();
  for (const [index, source] of sources.entries()) {
    reporter.progress('reading', `${index + 1} of ${sources.length}, ${source.name}`);
    const devices = new Map<string, ReturnType<typeof openDevice>>();
    for await (const part of partsOf(source, limits.signals)) {
      const byDevice = groupBy(part, ({ device }) => device);
      for (const [device, records] of byDevice) {
        const name = byDevice.size > 1 || devices.size > 0 ? `${source.name} ${device}` : source.name;
        const seriesOfPart = devices.get(device) ?? openDevice(name, source, set, options, random);
        devices.set(device, seriesOfPart);
        for (const offered of seriesOfPart(records)) {
          offer(offered);
          used.add(source);
        }
      }
    }
    if (!used.has(source)) reporter.warn(`${source.name} is left out: it gives no "${set.name}" rows (${set.needs})`);
  }
  if (share < 1)
    reporter.warn(`to bound memory, an even sample of ${(100 * share).toPrecision(2)}% of the stretches is used`);
  return new Dataset(
    set,
    set.features,
    kept.map(({ series }) => series),
    [...used],
  );
}
