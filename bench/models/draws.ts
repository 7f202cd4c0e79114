import type { Judged } from '../../src/domain/outputs.ts';
import { median } from '../../src/domain/statistics.ts';
import { table } from '../../src/domain/table.ts';
import { attackFamilyNames } from '../../src/simulation/attacks/attack-generator.ts';
import { compileTopology, driver, fusionRulesOf, type Pipeline } from '../../src/topology/pipeline.ts';
import { fuseStage } from '../../src/topology/stages.ts';
import { loadTopology } from '../../src/topology/topology.ts';
import { groupBy } from '../../src/training/dataset.ts';
import { heldOutFamilies } from '../../src/training/sources/receiver-takes.ts';
import { clipsOf } from '../detection/clips.ts';
import { clockWanderM } from '../detection/clock-wander.ts';
import { drawnTrial } from '../detection/drawn.ts';
import { share } from '../detection/report.ts';
import { type Outcome, runTrial, type Trial } from '../detection/trial.ts';
import type { RecordingSet } from '../support/held-out.ts';

type Result = Pick<Trial, 'family' | 'deadline'> & { outcomes: Outcome[] };

const seeds = [1, 2, 3, 4, 5, 6];

function rowOf(name: string, results: Result[]): string[] {
  const due = results.flatMap(({ deadline, outcomes }) => (deadline ? { ...deadline, outcomes } : []));
  const inTime = (column: number, factor: number): string =>
    share(
      due.map(({ fromS, atS, outcomes }) => (outcomes[column].alarmS ?? 1e9) <= fromS + factor * (atS - fromS) + 1e-3),
    );
  const caught = (column: number): string => share(results.map(({ outcomes }) => outcomes[column].alarmS !== null));
  const delay = (column: number): string =>
    median(
      due.flatMap(
        ({
          fromS,
          outcomes: {
            [column]: { alarmS },
          },
        }) => (alarmS === null ? [] : Math.max(0, alarmS - fromS)),
      ),
    ).toFixed(1);
  const ended = (column: number): string => share(results.flatMap(({ outcomes }) => outcomes[column].resolved ?? []));
  return [
    name,
    inTime(2, 2),
    ended(2),
    inTime(0, 1),
    inTime(1, 1),
    caught(0),
    caught(1),
    delay(0),
    delay(1),
    ended(0),
    ended(1),
  ];
}

/** Drawn attacks: the default topology without and with the learned detectors, and those alone. Votes are cast once. */
export async function drawnAttacks(set: RecordingSet): Promise<void> {
  const topology = loadTopology();
  const newPipeline = await compileTopology(topology);
  const rules = fusionRulesOf(topology);
  const physical = topology.detectors.flatMap(({ name }) => (rules.learned.has(name) ? [] : name));
  const results: Result[] = [];
  for await (const clip of clipsOf(set, '')) {
    const wanderM = clockWanderM(clip);
    for (const [family, seed] of attackFamilyNames.flatMap((name) => seeds.map((each) => [name, each] as const))) {
      const trial = drawnTrial(clip, wanderM, family, seed);
      const batches: Judged[][] = [];
      const pipeline = newPipeline();
      const process: Pipeline['process'] = (records) => {
        const outputs = pipeline.process(records);
        batches.push(outputs.judged);
        return outputs;
      };
      function shadowing(names: Iterable<string>): Outcome {
        const fuse = driver(fuseStage({ ...rules, shadow: new Set(names) }).operator);
        let next = 0;
        return runTrial({ stages: [], process: () => fuse(batches[next++]) }, trial, true);
      }
      const whole = runTrial({ stages: [], process }, trial, true);
      results.push({
        family,
        deadline: trial.deadline,
        outcomes: [shadowing(rules.learned), whole, shadowing(physical)],
      });
    }
  }
  const pair = (name: string): string[] => [`${name}, without`, 'with'];
  const header = [
    'family',
    'alone, in twice the time',
    'resolved',
    ...['in time', 'caught at all', 'median delay, s', 'resolved'].flatMap(pair),
  ];
  const rows = [...groupBy(results, ({ family }) => family)].map(([family, own]) =>
    rowOf(heldOutFamilies.some((name) => name === family) ? `${family} (not learned)` : family, own),
  );
  console.log(table(header, [...rows, rowOf('all', results)]));
}
