import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { isAlarm } from '../../src/domain/alerts.ts';
import { isAttack } from '../../src/domain/votes.ts';
import { feedWriters, receiverRun } from '../support/feed-writers.ts';
import { alertsOf } from '../support/pipeline.ts';
import { readBytes } from '../support/readers.ts';
import { joined, noonMs } from '../support/receiver-messages.ts';

const durationS = 150;
const numRuns = Number(process.env.FIXWATCH_PROPERTY_RUNS ?? 6);
const firstRun = receiverRun(durationS);
const second = fc.integer({ min: 20, max: durationS - 30 });
const untidiness = fc.record({
  restart: fc.option(fc.tuple(second, fc.integer({ min: 3, max: 25 })), { freq: 2 }),
  otherClockS: fc.option(fc.constantFrom(-86_000, -3600, -14, 18, 3600, 7e5), { freq: 2 }),
  splice: fc.option(fc.tuple(second, fc.integer({ min: 1, max: 40 })), { freq: 2 }),
  swaps: fc.uniqueArray(fc.integer({ min: 1, max: 20 }), { maxLength: 4 }),
  overlap: fc.option(fc.tuple(second, fc.integer({ min: 1, max: 90 }), fc.nat(3)), { freq: 2 }),
});

function untidyEpochs(writer, { restart, otherClockS, splice, swaps, overlap }) {
  let records = firstRun;
  if (restart !== null) {
    const bootS = restart[0] + restart[1];
    records = [...records.slice(0, restart[0]), ...receiverRun(durationS, bootS, 1).slice(bootS)];
  }
  // A piece that is cut out must not take the announcement of the restart with it.
  if (splice !== null && !records.slice(splice[0], splice[0] + splice[1]).some(({ first }) => first))
    records = records.toSpliced(...splice);
  for (const at of swaps.map((place) => 4 * place))
    if (records[at + 1]?.gnssTimeMs - records[at - 1]?.gnssTimeMs === 2000)
      records = records.with(at, records[at + 1]).with(at + 1, records[at]);
  const other = (record) => (otherClockS === null ? [] : (writer.second?.(record, otherClockS) ?? []));
  const epochs = records.map((record) => writer.messages(record).concat(other(record)));
  if (overlap === null || overlap[0] >= epochs.length) return epochs;
  const [atS, lengthS, cut] = overlap;
  const [begun, ...rest] = epochs.slice(Math.max(0, atS - lengthS));
  return [...epochs.slice(0, atS), epochs[atS].slice(0, cut), begun.slice(cut), ...rest];
}

async function alertsIn(writer, epochs) {
  const { records } = await readBytes(joined(writer.head ?? '', epochs), { date: noonMs });
  expect(records.filter(({ epoch }) => epoch?.signals.length).length).toBeGreaterThan(60);
  return alertsOf(records, { fixed: true });
}

describe.each(Object.entries(feedWriters))('a clean %s feed', (_, writer) => {
  it('is no attack when it is spliced, overlapped, reordered, restarted and interleaved', async () => {
    const property = fc.asyncProperty(untidiness, async (untidy) => {
      const alerts = await alertsIn(writer, untidyEpochs(writer, untidy));
      expect(alerts.filter(({ cause }) => isAttack(cause)).map(({ summary }) => summary)).toEqual([]);
    });
    await fc.assert(property, { seed: 15, numRuns, endOnFailure: true });
  });

  it.each([null, 3600])(
    'stays in alarm once its time is set back, with a second clock of %s s',
    async (otherClockS) => {
      const setBack = (record, index) => (index < 100 ? record : { ...record, gnssTimeMs: record.gnssTimeMs - 70_000 });
      const other = (record) => (otherClockS === null ? [] : (writer.second?.(record, otherClockS) ?? []));
      const epochs = firstRun.map(setBack).map((record) => writer.messages(record).concat(other(record)));
      const alerts = await alertsIn(writer, epochs);
      expect(alerts.at(-1)).toSatisfy(isAlarm);
      expect(alerts.map(({ summary }) => summary).join()).toMatch(/set back by (69|7[0-2])/);
    },
  );
});
