import { learnedDetectors } from '../../src/detectors/learned/index.ts';
import { table } from '../../src/domain/table.ts';
import { simulateFlight } from '../../src/simulation/flight/simulator.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { framesOf } from '../flights/frames.ts';
import { cpuSecondsOf } from '../support/process.ts';
import { stageOf } from './votes.ts';

const durationS = 600;
const repeats = 20;

export async function servingCost(): Promise<void> {
  const feeds = {
    NMEA: simulateReceiver({ profile: 'nmea', durationS }),
    'u-blox': simulateReceiver({ profile: 'ublox', durationS }),
    Septentrio: simulateReceiver({ profile: 'septentrio', durationS }),
    'drone, 5 Hz fixes and 50 Hz IMU': simulateFlight({ durationS }),
  };
  const rows: (string | number | null)[][] = [];
  for (const [name, records] of Object.entries(feeds)) {
    const frames = framesOf(records);
    const costs: (string | null)[] = [];
    for (const definition of learnedDetectors) {
      const { estimate, judge } = await stageOf(definition);
      const estimated = estimate(frames);
      for (let warmUp = 0; warmUp < repeats; warmUp++) judge(estimated);
      const cpuS = await cpuSecondsOf(() => {
        for (let repeat = 0; repeat < repeats; repeat++) judge(estimated);
      });
      costs.push(definition.kinds.includes(frames[0].kind) ? ((1e6 * cpuS) / repeats / durationS).toFixed(0) : null);
    }
    rows.push([name, frames[frames.length >> 1].slots.length || null, ...costs]);
  }
  console.log(
    table(['CPU microseconds per second of feed', 'signals', ...learnedDetectors.map(({ name }) => name)], rows),
  );
}
