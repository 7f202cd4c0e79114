// `correlate` and `console`, which each see every device, in a process of their own.
import { setTimeout as sleep } from 'node:timers/promises';
import { moved } from '../../src/domain/geodesy.ts';
import { newEpoch, newFix, newPosition, type Status } from '../../src/domain/records.ts';
import { replay } from '../../src/evaluation/replay.ts';
import { sightingsOf } from '../../src/fusion/correlation/troubled.ts';
import { withoutRanges } from '../../src/runtime/tasks/thinning.ts';
import { injectAttack } from '../../src/simulation/attacks/receiver-attacks.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { compileTopology } from '../../src/topology/pipeline.ts';
import { loadTopology } from '../../src/topology/topology.ts';
import { type Topics, untilReady } from '../support/kafka.ts';
import { fixwatch, startService } from '../support/process.ts';

/** After one that makes the devices known. */
const measuredRounds = 3;
const sendDevices = 2000;
const endpoints = ['/metrics', '/api/fleet', '/api/device', '/api/trust'];
const columns = 320;
const spacingM = 10_000;
/** Ten areas of a hundred devices, among 100,000. */
const isJammed = (row: number, column: number): boolean => row % 32 < 10 && column < 10;

/** One round of statuses after another, of surveyed receivers on a grid. Each tells of one new ephemeris. */
async function statusMaker(): Promise<(round: number, number: number) => Status> {
  const topology = loadTopology();
  const seen: Status[] = [];
  const records = injectAttack(simulateReceiver({ durationS: 130 }), { kind: 'jamming', startS: 100, size: 15 });
  replay((await compileTopology(topology))(), records, { fixed: true }, ({ statuses }) => seen.push(...statuses));
  const [quiet, jammed] = [seen.findLast(({ timeS }) => timeS < 100), seen.at(-1)] as Status[];
  const models = [quiet, jammed].map((status) => ({ ...status, epoch: withoutRanges(status.epoch) }));
  const news = seen.flatMap(({ navigation }) => navigation);
  return (round, number) => {
    const [row, column] = [Math.floor(number / columns), number % columns];
    const model = models[Number(round > 0 && isJammed(row, column))];
    const home = newPosition(moved({ latitudeDeg: 35, longitudeDeg: 0 }, row * spacingM, column * spacingM));
    const device = `receiver-${number}`;
    return {
      ...model,
      device,
      site: { ...model.site, surveyed: home },
      timeS: jammed.timeS + round * topology.fusion.statusS,
      receivedAtMs: Date.now(),
      alert: model.alert && { ...model.alert, id: device, devices: [device] },
      epoch: newEpoch({ ...model.epoch, fix: newFix(home) }),
      trustedPosition: home,
      navigation: [news[round]],
      segment: model.segment && { ...model.segment, device },
      endedSegment: null,
    };
  };
}

export async function wholeFleet(topics: Topics, devices: number): Promise<Record<string, string>> {
  const { channel, wire, options } = topics;
  const statusOf = await statusMaker();
  await wire.publish(['status', 'sightings']);
  const figures: Record<string, string> = {};
  for (const [stage, topic] of [
    ['correlate', 'sightings'],
    ['console', 'status'],
  ] as const) {
    const service = startService([...fixwatch, 'run', '--port', '0', '--stage', stage, ...options]);
    const url = await service.said(/http:\S+/);
    await untilReady(url);
    async function round(count: number): Promise<void> {
      for (let first = 0; first < devices; first += sendDevices) {
        const statuses = Array.from({ length: sendDevices }, (_, index) => statusOf(count, first + index));
        const records = topic === 'status' ? statuses : sightingsOf(statuses, []);
        await channel.write(records.map((each) => ({ topic, key: each.device, value: wire.encode(topic, each) })));
      }
    }
    /** Its CPU seconds, once it has nothing left to do. */
    async function rested(): Promise<number> {
      for (;;) {
        const { cpuS } = service.spent();
        await sleep(1000);
        if (service.spent().cpuS - cpuS < 0.03) return cpuS;
      }
    }
    /** Of the second request, since these are asked again and again. */
    async function answerMs(path: string): Promise<string> {
      const ask = async (): Promise<unknown> => (await fetch(url + path)).arrayBuffer();
      await ask();
      const startMs = performance.now();
      await ask();
      return (performance.now() - startMs).toFixed(0);
    }
    await round(0);
    const beforeS = await rested();
    for (let count = 1; count <= measuredRounds; count++) await round(count);
    const cores = ((await rested()) - beforeS) / (measuredRounds * loadTopology().fusion.statusS);
    figures[`${stage} of 100,000: cores / resident MB`] = `${cores.toFixed(2)} / ${service.residentMb().toFixed(0)}`;
    for (const path of stage === 'console' ? endpoints : [])
      figures[`- ms for ${path}`] = await answerMs(`${path}?device=receiver-7`);
    await service.kill();
  }
  return figures;
}
