// A month of a fleet's history. Simulating each of its 400 million epochs would take days, so the detectors run on a
// few hours of each kind of device, and the segments and lines that they give are laid end to end.
import { moved } from '../../src/domain/geodesy.ts';
import { Random } from '../../src/domain/random.ts';
import type { Alert, InputRecord, Position, Segment, Site } from '../../src/domain/records.ts';
import { replay } from '../../src/evaluation/replay.ts';
import type { HistoryStore } from '../../src/history/history-store.ts';
import { dayMs } from '../../src/history/tables.ts';
import { injectAttack } from '../../src/simulation/attacks/receiver-attacks.ts';
import { jamming } from '../../src/simulation/flight/attacks.ts';
import { simulateFlight } from '../../src/simulation/flight/simulator.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { compileTopology } from '../../src/topology/pipeline.ts';
import { loadTopology } from '../../src/topology/topology.ts';

export interface Take {
  segments: Segment[];
  lines: Alert[];
}

export type Taker = Pick<HistoryStore, 'addSegment' | 'addLines' | 'commitIfFull'>;

export const startMs: number = Date.UTC(2026, 0, 1);

export async function takeOf(records: Iterable<InputRecord>, site: Partial<Site> = {}): Promise<Take> {
  const segments: Segment[] = [];
  const lines = replay((await compileTopology(loadTopology()))(), records, site, ({ statuses }) =>
    segments.push(...statuses.flatMap(({ endedSegment }) => endedSegment ?? [])),
  );
  return { segments, lines };
}

/** Lays a take down from `atMs`, and gives its end. `place` moves its positions. */
function lay(
  store: Taker,
  take: Take,
  device: string,
  site: string,
  atMs: number,
  place: (sinceS: number) => Position,
): number {
  const firstMs = take.segments[0].fromMs;
  const shiftMs = atMs - firstMs;
  for (const segment of take.segments) {
    const [fromMs, toMs] = [segment.fromMs + shiftMs, segment.toMs + shiftMs];
    store.addSegment({ ...segment, device, site, fromMs, toMs, position: place((fromMs - atMs) / 1000) });
  }
  const lines = take.lines.map((line) => {
    const utcMs = (line.utcMs as number) + shiftMs;
    return {
      ...line,
      id: `${device}-${atMs}-${line.id}`,
      devices: [device],
      site,
      utcMs,
      position: place((utcMs - atMs) / 1000),
    };
  });
  store.addLines(lines);
  store.commitIfFull();
  return (take.segments.at(-1) as Segment).toMs + shiftMs;
}

/**
 * Four in five devices are receivers at sites of eight, each attacked about twice a day. The others are drones that
 * fly six times a day for 20 minutes, at 15 m/s, anywhere in 200 by 200 km; one flight in six is jammed.
 */
export async function layMonth(store: Taker, devices: number, days: number): Promise<void> {
  const fixed = { fixed: true };
  const receiver = { startMs, durationS: 3600, referenceClock: true };
  const quiet = await takeOf(simulateReceiver(receiver), fixed);
  const attacked: Take[] = [];
  for (const kind of ['jamming', 'position-step', 'time-step'] as const)
    attacked.push(await takeOf(injectAttack(simulateReceiver(receiver), { kind, startS: 600, endS: 900 }), fixed));
  const flight = { startTimeMs: startMs, durationS: 1200 };
  const flown = await takeOf(simulateFlight(flight));
  const jammed = await takeOf(simulateFlight({ ...flight, attacks: [jamming({ startS: 300, endS: 340 })] }));

  const random = new Random(1);
  const between = (least: number, most: number): number => least + ((most - least) * random.integer(1e6)) / 1e6;
  const reachedMs = Array.from({ length: Math.round(0.8 * devices) }, () => startMs);
  for (let hour = 1; hour <= 24 * days; hour++) {
    for (const [number, atMs] of reachedMs.entries()) {
      const site = number >> 3;
      const home = { latitudeDeg: 45 + site / 2, longitudeDeg: 10 + number / 100, altitudeM: 80 };
      const take = attacked[random.integer(36)] ?? quiet;
      reachedMs[number] = lay(store, take, `receiver-${number}`, `site-${site}`, atMs, () => home);
    }
    if (hour % 4 !== 0) continue;
    for (let number = 0; number < devices - reachedMs.length; number++) {
      const from = moved({ latitudeDeg: 52, longitudeDeg: 21 }, between(-1e5, 1e5), between(-1e5, 1e5));
      const course = between(0, 2 * Math.PI);
      const place = (sinceS: number): Position => ({
        ...moved(from, 15 * sinceS * Math.cos(course), 15 * sinceS * Math.sin(course)),
        altitudeM: 100,
      });
      lay(
        store,
        random.integer(6) === 0 ? jammed : flown,
        `drone-${number}`,
        'field',
        startMs + ((hour - 2) * dayMs) / 24,
        place,
      );
    }
  }
}
