// Workers that find their input waiting.
import { setTimeout as sleep } from 'node:timers/promises';
import { loadTopology } from '../../src/topology/topology.ts';
import { catchUp, startWorker, type Topics } from '../support/kafka.ts';
import { fleetLoad, stepsOf } from '../support/load.ts';
import { warmS } from './fleets.ts';
import { framesJudged } from './live-fleet.ts';

const receivers = 600;
const seconds = 60;
/** By then a receiver's state has nine tenths of its size. */
const learnedS = 20;

/** Of `run` with all its stages, after a warm-up. */
export async function backlogCostUs(topics: Topics): Promise<number> {
  const load = fleetLoad('receiver', receivers);
  const worker = await startWorker(topics);
  async function judge(fromS: number, toS: number): Promise<number> {
    for (const step of stepsOf(load, fromS, toS)) await topics.send(step);
    while ((await framesJudged(worker.url, load)) < receivers * toS) await sleep(1000);
    return worker.spent().cpuS;
  }
  const beforeS = await judge(0, warmS);
  const afterS = await judge(warmS, warmS + seconds);
  await worker.kill();
  return (1e6 * (afterS - beforeS)) / (receivers * seconds);
}

/** From the assignment of the partitions until `/readyz` answers: with nothing to replay, and as after a crash. */
export async function recoveryS(topics: Topics, devices: number): Promise<number[]> {
  const load = fleetLoad('receiver', devices);
  const wallS: number[] = [];
  let sentS = 0;
  // Snapshots are spread evenly over their period, so a crash leaves half a period per device to replay.
  for (const seconds of [learnedS, 0, loadTopology().fleet.saveS / 2]) {
    for (const step of stepsOf(load, sentS, sentS + seconds)) await topics.send(step);
    sentS += seconds;
    wallS.push((await catchUp(topics, wallS.length === 0 ? 'stop' : 'kill', '--stage', 'chained')).wallS);
  }
  return wallS.slice(1);
}
