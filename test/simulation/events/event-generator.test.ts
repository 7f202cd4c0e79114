import { expect, it } from 'vitest';
import { distanceM } from '../../../src/domain/geodesy.ts';
import { wavelengthM } from '../../../src/domain/signals.ts';
import { distortAll } from '../../../src/simulation/attacks/distorter.ts';
import { eventCatalogue, eventKinds } from '../../../src/simulation/events/catalogue.ts';
import { drawEvent, drawEvents, eventsScript } from '../../../src/simulation/events/event-generator.ts';
import { simulateReceiver } from '../../../src/simulation/receiver/receiver.ts';
import { epochsOf, notFinite } from '../../support/epochs.ts';

/** A feed with about 50 epochs over the event. */
function around(event, stepS = Math.max(1, Math.round((event.endS - event.startS) / 50))) {
  const clean = [...simulateReceiver({ rateHz: 1 / stepS, durationS: event.endS + 5 * stepS })];
  const disturbed = (given = event) => [...distortAll(clean, eventsScript([given]))].filter(({ epoch }) => epoch);
  const cleanAt = ({ gnssTimeMs }) => clean.find((record) => record.gnssTimeMs === gnssTimeMs).epoch;
  return { clean, disturbed, cleanAt };
}

it.each(eventKinds)('%s shows, repeats from its data, stays finite and leaves no false position', (kind) => {
  for (const seed of [1, 2]) {
    const event = drawEvent(seed, kind, 5);
    const { clean, disturbed, cleanAt } = around(event);
    const records = disturbed();
    const text = JSON.stringify(records);
    expect(drawEvent(seed, kind, 5)).toEqual(event);
    expect(JSON.stringify(disturbed(JSON.parse(JSON.stringify(event)))) === text).toBe(true);
    expect(JSON.stringify(clean.filter(({ epoch }) => epoch)) === text).toBe(false);
    expect(notFinite(records)).toEqual([]);
    const last = records.at(-1);
    expect(last.gnssTimeMs).toBe(clean.findLast(({ epoch }) => epoch).gnssTimeMs);
    expect(distanceM(last.epoch.fix, cleanAt(last).fix)).toBe(0);
  }
});

it('draws events in turn, each within its sizes and suited to the installation', () => {
  const kinds = new Set();
  for (let seed = 0; seed < 100; seed++) {
    const installation = { fixed: seed % 2 === 0, crystal: seed % 3 > 0 };
    const events = drawEvents(seed, installation, 86_400, 3600);
    for (const [index, { kind, startS, size }] of events.entries()) {
      const { needs, size: limits } = eventCatalogue[kind];
      kinds.add(kind);
      expect(startS).toBeGreaterThanOrEqual(events[index - 1]?.endS ?? 0);
      expect(size >= limits[0] && size <= limits[1]).toBe(true);
      expect([installation.fixed ? 'motion' : 'rest', installation.crystal || 'crystal']).not.toContain(needs);
    }
  }
  expect(kinds.size).toBe(eventKinds.length);
});

it('delays the code as much as it advances the carrier under an ionospheric wave', () => {
  const { disturbed, cleanAt } = around({ kind: 'ionospheric-wave', seed: 1, startS: 0, endS: 1500, size: 1 });
  const record = disturbed()[25];
  for (const [index, now] of record.epoch.signals.entries()) {
    const was = cleanAt(record).signals[index];
    expect(now.pseudorangeM).not.toBe(was.pseudorangeM);
    expect((was.carrierPhaseCycles - now.carrierPhaseCycles) * wavelengthM(was)).toBeCloseTo(
      now.pseudorangeM - was.pseudorangeM,
    );
  }
});

it('shows the outage of antenna work even on a feed too slow for it, and then only another gain', () => {
  const { disturbed, cleanAt } = around({ kind: 'antenna-work', seed: 1, startS: 35, endS: 55, size: 6 }, 30);
  const records = disturbed();
  expect(
    epochsOf(records)
      .map(({ signalsLost }) => signalsLost)
      .slice(0, 4),
  ).toEqual([false, false, true, false]);
  const [now, was] = [records[4].epoch, cleanAt(records[4])];
  expect(Math.abs(now.health.frontEnds[0].agcPercent - was.health.frontEnds[0].agcPercent)).toBeCloseTo(10);
  expect(now.clockBiasS).toBe(was.clockBiasS);
});

it('tells of the clock that a restart has set, once', () => {
  const { disturbed, cleanAt } = around({ kind: 'restart', seed: 1, startS: 5, endS: 45, size: 0.2 });
  const records = disturbed();
  const shifted = records.filter(
    (one) => one.epoch.clockBiasS !== null && one.epoch.clockBiasS !== cleanAt(one).clockBiasS,
  );
  expect(records.filter(({ epoch }) => epoch.clockReset)).toEqual([shifted[0]]);
});
