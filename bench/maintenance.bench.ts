// Drawn antenna swaps and attacks inside a maintenance window, on fixed receivers: [DRAWS PER FEED] [SEED].
import { isAlarm } from '../src/domain/alerts.ts';
import { randomFor } from '../src/domain/random.ts';
import type { InputRecord, MaintenanceWindow } from '../src/domain/records.ts';
import { table } from '../src/domain/table.ts';
import { replay } from '../src/evaluation/replay.ts';
import { drawAttack, drawnAttackScript } from '../src/simulation/attacks/attack-generator.ts';
import { distortAll } from '../src/simulation/attacks/distorter.ts';
import { compileTopology } from '../src/topology/pipeline.ts';
import { loadTopology } from '../src/topology/topology.ts';
import { swapAntenna, windowOver } from '../test/support/antenna-swap.ts';
import { clipSets, clipsOf, epochsOf } from './detection/clips.ts';

const [fromS, toS, endS] = [180, 480, 590];

export async function run([draws = '6', firstSeed = '1']: string[]): Promise<void> {
  const newPipeline = await compileTopology(loadTopology());
  const linesOf = (records: InputRecord[], maintenance: MaintenanceWindow[]) =>
    replay(newPipeline(), records, { fixed: true, maintenance });
  const counts = new Map<string, number[]>();
  function count(trial: string, ...outcomes: boolean[]): void {
    const sums = counts.get(trial) ?? [0, 0, 0];
    counts.set(
      trial,
      [true, ...outcomes].map((outcome, column) => sums[column] + Number(outcome)),
    );
  }
  let seed = 1000 * Number(firstSeed);
  for (const set of clipSets) {
    for await (const clip of clipsOf(set, '')) {
      if (!clip.fixed || clip.phone || clip.durationS < endS) continue;
      const clean = clip.records.filter((_, index) => clip.timesS[index] <= endS);
      const window = windowOver(clean, fromS, toS);
      for (let draw = 0; draw < Number(draws); draw++) {
        const random = randomFor('maintenance', ++seed);
        const startS = random.uniform(210, 240);
        const swap = {
          startS,
          endS: startS + random.uniform(20, 150),
          gainDb: random.uniform(-6, 8),
          cableS: random.uniform(-50e-9, 50e-9),
          amplifiedS: draw % 2 === 0 ? startS : startS - 20,
          northM: random.uniform(0, 5),
        };
        const swapped = swapAntenna(clean, swap);
        const [unannounced, announced] = [[], [window]].map((windows) => linesOf(swapped, windows));
        count('swap: any alarm', unannounced.some(isAlarm), announced.some(isAlarm));
        count(
          'swap: any warning',
          ...[unannounced, announced].map((lines) => lines.some(({ severity }) => severity !== 'info')),
        );
        if (announced.some(isAlarm)) console.error(clip.name, swap, announced.find(isAlarm)?.summary);

        const attackS = random.uniform(swap.endS + 10, toS - 20);
        const signals = epochsOf(clip).find(({ timeS }) => timeS >= attackS)?.epoch.signals ?? [];
        const attack = drawAttack(seed, { startS: attackS, endS: null, signals });
        const attacked = [
          ...distortAll(swapAntenna(clean, { ...swap, amplifiedS: startS }), drawnAttackScript(attack)),
        ];
        const atEnd = [[], [window]].map((windows) => linesOf(attacked, windows).slice(-1).some(isAlarm));
        count(`${attack.cause === 'jamming' ? 'jammer' : 'spoofer'}: alarm open at the end`, ...atEnd);
        if (atEnd[0] && !atEnd[1]) console.error(clip.name, attack.family, linesOf(attacked, []).at(-1)?.summary);
      }
    }
  }
  console.log(
    table(
      ['trial', 'draws', 'without a window', 'with one'],
      [...counts].map(([trial, sums]) => [trial, ...sums]),
    ),
  );
}
