import type { DetectorDefinition } from '../../src/detectors/detector.ts';
import { defaultsOf } from '../../src/domain/parameters.ts';
import type { Ballot, Frame } from '../../src/domain/records.ts';
import { crossed } from '../../src/domain/votes.ts';
import { type LabelledRecording, readLabelledSet } from '../../src/sources/labelled-set.ts';
import { compileDetector, driver } from '../../src/topology/pipeline.ts';
import { estimatorStage, inOrder } from '../../src/topology/stages.ts';
import { recordingPath } from '../support/files.ts';

export interface Voted {
  frame: Frame;
  /** Null when the detector abstains. */
  crossed: boolean | null;
}

/** The recordings in a folder of the set that the shipped models did not learn from. */
export function unseen(folder: string, learned: string[] = []): LabelledRecording[] {
  return readLabelledSet(recordingPath('index.json')).filter(
    ({ name, kind }) =>
      name.startsWith(folder) && kind !== 'unverified' && !learned.some((part) => name.includes(part)),
  );
}

/** Runs frames through the shipped detector alone, as a topology does. */
export async function stageOf(definition: DetectorDefinition) {
  const { estimators, newStage } = await compileDetector({
    name: definition.name,
    definition,
    settings: defaultsOf(definition.parameters),
    shadow: false,
  });
  function estimate(given: Frame[]): Frame[] {
    const frames = given.map((frame) => ({ ...frame, residuals: [] }));
    for (const estimator of inOrder(estimators)) driver(estimatorStage(estimator).operator)(frames);
    return frames;
  }
  return { estimate, judge: (frames: Frame[]): (Ballot | null)[] => driver(newStage().operator)(frames) };
}

export async function voter(definition: DetectorDefinition): Promise<(frames: Frame[]) => Voted[]> {
  const { estimate, judge } = await stageOf(definition);
  return (frames) =>
    judge(estimate(frames)).map((ballot, index) => {
      if (ballot?.failure) throw new Error(ballot.failure);
      const vote = ballot?.votes[0];
      return { frame: frames[index], crossed: vote?.abstains === null ? crossed(vote) : null };
    });
}

/** How often the vote begins to cross, a minute or more after it last did. */
export function episodes(votes: Voted[]): number {
  const timesS = votes.filter((vote) => vote.crossed).map(({ frame }) => frame.timeS);
  return timesS.filter((timeS, index) => index === 0 || timeS - timesS[index - 1] > 60).length;
}

export function percent(part: number, whole = 1): string {
  return `${((100 * part) / whole).toFixed(2)}%`;
}
