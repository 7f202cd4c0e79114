import type { ClockOffset, Frame, Vote } from '../../domain/records.ts';
import { median } from '../../domain/statistics.ts';
import { defineCheck } from '../check.ts';
import { defineDetector } from '../detector.ts';
import { spellDuration } from '../wording.ts';

interface Reference {
  name: string;
  /** The last three, whose median sets a stray reading aside. */
  offsetsS: number[];
  uncertaintyS: number;
  /** The mean size of the second difference of its readings, which a steady pull does not raise. */
  jitterS: number;
  readings: number;
  heardAtS: number;
  periodS: number;
  beyondSinceS: number | null;
}

const offset = defineCheck({
  detector: 'reference-clock',
  check: 'offset',
  aspect: 'time',
  unit: 's',
  weight: 'decisive',
  cause: 'time_fault',
});

const mostReferences = 8;
const learningReadings = 8;
const staleS = 60;

/** The second difference of white noise is about two deviations, so this asks for six. */
function thresholdOf({ uncertaintyS, jitterS }: Reference, toleranceS: number): number {
  return Math.max(toleranceS + uncertaintyS, 3 * uncertaintyS, 3 * jitterS);
}

function read(reference: Reference, { offsetS, uncertaintyS }: ClockOffset, { timeS, site }: Frame): void {
  const { offsetsS } = reference;
  if (offsetsS.push(offsetS) > 3) offsetsS.shift();
  reference.uncertaintyS = uncertaintyS ?? 0;
  reference.periodS = timeS - reference.heardAtS;
  reference.heardAtS = timeS;
  if (offsetsS.length < 3) return;
  const thresholdS = thresholdOf(reference, site.timeToleranceS);
  const bendS = Math.abs(offsetsS[0] - 2 * offsetsS[1] + offsetsS[2]);
  // Limited, so that a step does not pass for noise.
  const takenS = reference.readings < learningReadings ? bendS : Math.min(bendS, thresholdS);
  reference.jitterS += (takenS - reference.jitterS) / Math.min(++reference.readings, 100);
  reference.beyondSinceS = Math.abs(median(offsetsS)) >= thresholdS ? (reference.beyondSinceS ?? timeS) : null;
}

function voteOf(reference: Reference, toleranceS: number): Vote {
  const offsetS = median(reference.offsetsS);
  const vote = offset.vote(Math.abs(offsetS), thresholdOf(reference, toleranceS));
  vote.smallestError = vote.threshold;
  vote.smallestErrorUnit = 's';
  if (vote.statistic < vote.threshold) return vote;
  const way = offsetS > 0 ? 'ahead of' : 'behind';
  vote.finding = `its time is ${spellDuration(offsetS)} ${way} the independent clock "${reference.name}"`;
  vote.onsetS = reference.beyondSinceS;
  vote.error = vote.statistic;
  return vote;
}

function judge(references: Reference[], frame: Frame): Vote[] {
  for (const reading of frame.clockOffsets) {
    const name = reading.reference;
    let reference = references.find((known) => known.name === name);
    if (reference === undefined) {
      const heardAtS = frame.timeS;
      reference = {
        name,
        offsetsS: [],
        uncertaintyS: 0,
        jitterS: 0,
        readings: 0,
        heardAtS,
        periodS: 0,
        beyondSinceS: null,
      };
      if (references.push(reference) > mostReferences) references.shift();
    }
    read(reference, reading, frame);
  }
  if (references.length === 0) return [offset.abstain('no independent clock')];
  let worst: Vote | null = null;
  let reason = 'the independent clock has stopped reporting';
  for (const reference of references) {
    if (frame.timeS - reference.heardAtS > Math.max(staleS, 3 * reference.periodS)) continue;
    reason = "still learning the independent clock's noise";
    if (reference.readings < learningReadings) continue;
    const vote = voteOf(reference, frame.site.timeToleranceS);
    if (worst === null || vote.statistic / vote.threshold > worst.statistic / worst.threshold) worst = vote;
  }
  return [worst ?? offset.abstain(reason)];
}

export const referenceClock = defineDetector({
  name: 'reference-clock',
  doc: "GNSS time against a clock that does not follow this receiver, held to the site's time tolerance.",
  kinds: ['receiver'],
  stateVersion: 1,
  parameters: {},
  create: () => ({ start: (): Reference[] => [], judge }),
});
