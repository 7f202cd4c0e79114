import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { entriesOf } from '../../src/avro/entries.ts';
import { singleObjectHeader, typeOf } from '../../src/avro/schemas.ts';
import { Wire } from '../../src/avro/wire.ts';
import { kafkaSettings } from '../../src/kafka/settings.ts';
import { avroTopics } from '../../src/kafka/topics.ts';
import { simulateFleet } from '../../src/simulation/fleet.ts';
import { Stamper } from '../../src/sources/stamper.ts';
import { compileTopology } from '../../src/topology/pipeline.ts';
import { loadTopology } from '../../src/topology/topology.ts';
import { plain } from '../support/kafka.ts';

const wire = new Wire(
  {
    publish: async (_subject, _schema, type) => singleObjectHeader(type),
    find: async (headers) => headers.map(() => null),
  },
  null,
  String,
);
const fleet = simulateFleet({ receivers: 4, drones: 1 });
const stamper = new Stamper('session', fleet.siteOf);
const records = fleet.until(2).map((record) => stamper.stamp(record));

describe('the wire format', () => {
  beforeAll(() => wire.publish(avroTopics));

  it("fingerprints as the Avro specification's test vectors do", () => {
    expect(singleObjectHeader(typeOf('null')).readBigInt64LE(2)).toBe(7195948357588979594n);
  });

  it('carries every field of a record', () => {
    for (const record of records)
      expect(plain(wire.decode('observables', wire.encode('observables', record)))).toEqual(plain(record));
  });

  it('refuses a few bytes that claim an endless list', () => {
    const record = records.find(({ epoch }) => epoch?.signals.length > 0);
    const [some, none] = [record.epoch.signals, []].map((signals) =>
      wire.encode('observables', { ...record, epoch: { ...record.epoch, signals } }),
    );
    const countAt = some.findIndex((byte, index) => byte !== none[index]);
    expect(() =>
      wire.decode('observables', Buffer.concat([some.subarray(0, countAt), Buffer.from('feffffff07', 'hex')])),
    ).toThrow(/ends before/);
  });

  it('turns a corrupted message into a dead letter or into a record that the pipeline survives', async () => {
    const pipeline = (await compileTopology(loadTopology()))();
    const damage = fc.array(fc.tuple(fc.nat(400), fc.nat(255)), { minLength: 1, maxLength: 3 });
    const property = fc.asyncProperty(
      fc.constantFrom(...records.filter(({ epoch }) => epoch)),
      damage,
      async (record, changes) => {
        const value = wire.encode('observables', { ...record, session: '' });
        for (const [at, byte] of changes) value[at % value.length] = byte;
        const reasons = [];
        const entries = await entriesOf(
          wire,
          'observables',
          [{ offset: 0, key: Buffer.from(record.device), value }],
          (_, reason) => reasons.push(reason),
        );
        expect(entries.length + reasons.length).toBe(1);
        for (const status of pipeline.process(entries.map((entry) => entry.record)).statuses)
          wire.encode('status', status);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 1500 });
  });
});

describe('Kafka settings', () => {
  const settingsOf = (kafka, options) =>
    kafkaSettings({ file: 'topology.yaml', kafka: { ...loadTopology().kafka, ...kafka } }, options);

  it('protect a login with TLS unless told not to', () => {
    const sasl = { mechanism: 'plain', username: 'user', password: { env: 'PATH' } };
    expect([{}, { sasl }, { sasl, tls: false }].map((kafka) => settingsOf(kafka, { brokers: 'a, b:1' }).ssl)).toEqual([
      false,
      true,
      false,
    ]);
  });

  it('say what is missing or malformed, without repeating a password', () => {
    expect(() => settingsOf({}, {})).toThrow(/--brokers/);
    expect(() => settingsOf({}, { brokers: 'kafka://user:hunter2@host:1' })).toThrow(
      /^write each broker as HOST:PORT, with no scheme or login$/,
    );
    expect(() => settingsOf({}, { brokers: 'host', prefix: 'a/b' })).toThrow(/prefix/);
  });
});
