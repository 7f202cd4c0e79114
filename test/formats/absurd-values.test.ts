import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { isAlarm } from '../../src/domain/alerts.ts';
import { dropImpossibleValues } from '../../src/domain/bounds.ts';
import { readSchemas } from '../../src/domain/package-files.ts';
import { constructors } from '../../src/domain/records.ts';
import { recordToJson } from '../../src/formats/jsonl/write.ts';
import { simulateFlight } from '../../src/simulation/flight/simulator.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { alertsOf } from '../support/pipeline.ts';
import { readBytes } from '../support/readers.ts';

const schemas = new Map(readSchemas().map((named) => [named.name, named]));
const innerType = (type) => (Array.isArray(type) ? innerType(type[1]) : (type.items ?? type));

/** The paths of all numbers in a record type. A site is the user's setting, and a sequence is the source's own. */
const pathsOf = (name) =>
  (schemas.get(name)?.fields ?? []).flatMap(({ name: field, type }) => {
    const step = type.items ? [field, 0] : [field];
    if (['double', 'int'].includes(innerType(type))) return [step];
    return field === 'site' ? [] : pathsOf(innerType(type)).map((rest) => [...step, ...rest]);
  });
const paths = pathsOf('InputRecord');
const at = (record, path) => path.reduce((part, step) => part?.[step], record);

function filled(type) {
  if (type.items) return [filled(type.items)];
  const { fields } = schemas.get(innerType(type)) ?? {};
  if (fields)
    return constructors[innerType(type)](Object.fromEntries(fields.map((field) => [field.name, filled(field.type)])));
  return ['double', 'int'].includes(innerType(type)) ? 0 : undefined;
}

it.each([1e15, -1e15])('no number of a record keeps a value of %d', (value) => {
  const kept = paths.filter((path) => {
    const record = filled('InputRecord');
    expect(dropImpossibleValues(record)).toBe(0);
    at(record, path.slice(0, -1))[path.at(-1)] = value;
    return dropImpossibleValues(record) !== 1 || at(record, path) === value;
  });
  expect(kept).toEqual([]);
});

const live = (record, second) => ({ ...record, monotonicS: second, receivedAtMs: 1.77e12 + 1000 * second });
const receiver = (profile) => [...simulateReceiver({ profile, durationS: 100, referenceClock: true })];
const feeds = {
  'an NMEA receiver': { records: receiver('nmea'), site: { fixed: true } },
  'a u-blox receiver': { records: receiver('ublox'), site: { fixed: true } },
  'a live receiver': {
    records: receiver('nmea')
      .filter(({ epoch }) => epoch)
      .map(live),
    site: { fixed: true },
  },
  'a vehicle': { records: [...simulateFlight({ durationS: 80 })], site: {} },
};
const anyValue = fc.oneof(
  fc.double({ noNaN: true, noDefaultInfinity: true }),
  fc.tuple(fc.constantFrom(1, -1, 0.99), fc.integer({ min: -4, max: 13 })).map(([size, power]) => size * 10 ** power),
);

describe.each(Object.entries(feeds))('%s', (_, { records, site }) => {
  const attackFrom = Math.floor(0.85 * records.length);
  const leaping = ({ epoch, ...record }, index) => {
    const fix = index >= attackFrom && epoch?.fix && { ...epoch.fix, latitudeDeg: epoch.fix.latitudeDeg + 0.01 };
    return { ...record, epoch: fix ? { ...epoch, fix } : epoch };
  };
  const attacked = records.map(leaping);
  const lines = attacked.map((record) => `${recordToJson(record)}\n`);
  const holdersOf = (path) =>
    attacked.flatMap((record, index) => (index < 0.7 * records.length && at(record, path.slice(0, -1)) ? index : []));
  const settable = paths.filter((path) => holdersOf(path).length > 0);

  it('still has a leap of its fix caught after any one field had any value', async () => {
    const property = fc.asyncProperty(fc.constantFrom(...settable), fc.nat(), anyValue, async (path, place, value) => {
      const holders = holdersOf(path);
      const index = holders[place % holders.length];
      const record = structuredClone(attacked[index]);
      at(record, path.slice(0, -1))[path.at(-1)] = value;
      const read = await readBytes(lines.with(index, `${recordToJson(record)}\n`).join(''));
      const failures = [];
      let last;
      const alerts = await alertsOf(read.records, site, ({ judged, statuses }) => {
        failures.push(...judged.flatMap(({ ballots }) => ballots.flatMap(({ failure }) => failure ?? [])));
        last = statuses.at(-1) ?? last;
      });
      expect(failures).toEqual([]);
      expect(alerts.at(-1)).toSatisfy(isAlarm);
      expect(last.trust.position).toBe('untrusted');
    });
    await fc.assert(property, {
      seed: 15,
      numRuns: Number(process.env.FIXWATCH_PROPERTY_RUNS ?? 15),
      endOnFailure: true,
    });
  });
});
