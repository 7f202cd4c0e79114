import { trainingFlights } from '../../scripts/training-recordings.ts';
import { cnnLstm } from '../../src/detectors/learned/cnn-lstm.ts';
import { Random } from '../../src/domain/random.ts';
import type { InputRecord } from '../../src/domain/records.ts';
import { table } from '../../src/domain/table.ts';
import { type Aimed, drift, type FlightAttack, injectFlight, pull } from '../../src/simulation/flight/attacks.ts';
import { positionOnly } from '../../src/simulation/flight/drift-generator.ts';
import { readAll } from '../../src/sources/recording.ts';
import { clean } from '../../src/training/dataset.ts';
import { confusionOf, ratesOf, type Scored } from '../../src/training/scores.ts';
import { labelsOf } from '../../src/training/sources/flight-takes.ts';
import { framesOf } from '../flights/frames.ts';
import { episodes, percent, unseen, type Voted, voter } from './votes.ts';

export const flightAttacks: Record<string, (aim: Aimed) => FlightAttack> = {
  "3 m/s to the east (the paper's)": ({ startS, endS }) => drift({ startS, endS }),
  '3 m/s, position alone': (aim) => positionOnly(drift(aim)),
  '5 m/s, reached in 5 s': (aim) => drift({ ...aim, speedMps: 5, easeS: 5 }),
  '0.5 m/s^2 pull': pull,
};

const attackS = 60;
const leadS = 20;

export interface UnseenFlight {
  name: string;
  faulty: boolean;
  records: InputRecord[];
  votes: Voted[];
  /** Where attacks of a minute fit while it is in the air. */
  aims: Required<Aimed>[];
}

/** Every fix counts unless the vehicle says that it has landed, so that an abstention is a miss. */
function inFlight(votes: Voted[]): Voted[] {
  let airborne: boolean | null = null;
  return votes.filter(({ frame }) => {
    for (const { sample } of frame.samples) airborne = sample.airborne ?? airborne;
    return airborne !== false && frame.epoch?.fix;
  });
}

export async function* unseenFlights(onsets: number): AsyncGenerator<UnseenFlight> {
  const vote = await voter(cnnLstm);
  const random = new Random(1);
  for (const { file, name, kind } of unseen('flights/', trainingFlights)) {
    const records = await readAll(file);
    const votes = vote(framesOf(records));
    const judgedS = inFlight(votes).flatMap(({ frame }) => frame.uptimeS ?? []);
    const fitting = judgedS.filter((atS) => atS > judgedS[0] + leadS && atS < (judgedS.at(-1) as number) - attackS);
    const aims = Array.from({ length: fitting.length > 0 ? onsets : 0 }, () => {
      const startS = random.pick(fitting) + random.uniform();
      return { startS, endS: startS + attackS, bearingDeg: random.uniform(0, 360) };
    });
    yield { name, faulty: kind !== 'clean', records, votes, aims };
  }
}

/** Once a second, whatever the rate of the fixes. */
function eachSecond(votes: Voted[]): Voted[] {
  const judged = inFlight(votes);
  return judged.filter(({ frame }, index) => Math.floor(frame.timeS) !== Math.floor(judged[index - 1]?.frame.timeS));
}

/** Every second of every attacked copy counts, but for the first five of the attack. */
export async function injectedFlights(): Promise<void> {
  const vote = await voter(cnnLstm);
  const scored = Object.keys(flightAttacks).map((): Scored[] => []);
  const quiet = ['clean', 'natural-fault'].map((kind) => ({ kind, flights: 0, seconds: 0, flagged: 0, votes: 0 }));
  let copies = 0;
  for await (const { faulty, records, votes, aims } of unseenFlights(3)) {
    const tally = quiet[Number(faulty)];
    const seconds = eachSecond(votes);
    tally.flights++;
    tally.seconds += seconds.length;
    tally.flagged += seconds.filter(({ crossed }) => crossed).length;
    tally.votes += episodes(votes);
    for (const aim of faulty ? [] : aims) {
      copies++;
      for (const [index, make] of Object.values(flightAttacks).entries()) {
        const labelAt = labelsOf(make(aim), clean, clean);
        const judged = eachSecond(vote(framesOf(injectFlight(records, make(aim)))));
        scored[index].push(...judged.map(({ frame, crossed }) => ({ label: labelAt(frame), score: Number(crossed) })));
      }
    }
  }
  const rows = [
    ...Object.keys(flightAttacks).map((name, index) => [name, scored[index]] as const),
    ['all four', scored.flat()] as const,
  ].map(([name, own]) => {
    const { precision, recall, f1 } = ratesOf(confusionOf(own, () => 1));
    return [name, ...[precision, recall, f1].map((rate) => rate.toFixed(4))];
  });
  console.log(table([`attack of ${attackS} s, ${copies} times each`, 'precision', 'recall', 'F1'], rows), '\n');
  console.log(
    table(
      ['no attack', 'flights', 'hours', 'seconds flagged', 'votes'],
      quiet.map(({ kind, flights, seconds, flagged, votes }) => [
        kind,
        flights,
        (seconds / 3600).toFixed(1),
        percent(flagged, seconds),
        votes,
      ]),
    ),
  );
}
