import fc from 'fast-check';
import { expect, it } from 'vitest';
import { recordFromJson } from '../../../src/formats/jsonl/reader.ts';
import { recordToJson } from '../../../src/formats/jsonl/write.ts';
import { expectFiniteNumbers, openReader, readBytes, retainedBytes } from '../../support/readers.ts';
import { joined, nmea, nmeaLog, noonTowS, rtcm, sbf, ubx } from '../../support/receiver-messages.ts';

// Random bytes rarely pass a checksum, so these are sealed with a right one.
const payload = fc
  .array(fc.oneof(fc.constantFrom(0, 0, 1, 2, 12, 20, 255), fc.nat(255)), { maxLength: 300, size: 'max' })
  .map(Buffer.from);
const ubxIds = [
  0x0101, 0x0102, 0x0103, 0x0106, 0x0107, 0x0111, 0x0114, 0x0120, 0x0121, 0x0122, 0x0130, 0x0135, 0x0143, 0x0210,
  0x0211, 0x0213, 0x0215, 0x0a09, 0x0a38, 0x0d04, 0x0d12, 0x2709, 0x270a,
];
const sbfNumbers = [
  4000, 4001, 4002, 4006, 4007, 4012, 4013, 4014, 4017, 4023, 4027, 4092, 4245, 5891, 5893, 5894, 5914,
];
const rtcmTypes = [1004, 1005, 1012, 1013, 1019, 1020, 1045, 1046, 1074, 1077, 1087, 1096, 1125];
const field = fc.oneof(
  fc.constantFrom('', 'A', 'N', '1', '01', '-5', '1.5', '120000', '4807.038', 'constructor', '9'.repeat(24)),
  fc.stringMatching(/^[\w.-]{0,6}$/),
);
const message = fc.oneof(
  fc.tuple(fc.constantFrom(...ubxIds), payload).map(([id, bytes]) => ubx(id, bytes)),
  fc.tuple(fc.constantFrom(...sbfNumbers), payload).map(([number, bytes]) => sbf(number, noonTowS, bytes)),
  fc.tuple(fc.constantFrom(...rtcmTypes), payload).map(([type, bytes]) =>
    rtcm(
      type,
      [...bytes].map((byte) => [8, byte]),
    ),
  ),
  fc
    .tuple(
      fc.constantFrom('RMC', 'GGA', 'GNS', 'GLL', 'VTG', 'ZDA', 'GST', 'GSA', 'GSV'),
      fc.array(field, { maxLength: 22, size: 'max' }),
    )
    .map(([type, fields]) => Buffer.from(nmea([`GP${type}`, ...fields].join()))),
);

it('makes only valid records of any message with a right checksum', async () => {
  const property = fc.asyncProperty(fc.array(message, { minLength: 1, maxLength: 20 }), async (messages) => {
    const { records } = await readBytes(joined(messages), { head: nmeaLog(1) });
    expectFiniteNumbers(records);
    for (const record of records) expect(recordFromJson(JSON.parse(recordToJson(record)), 'rx').device).toBe('rx');
  });
  await fc.assert(property, { seed: 3, numRuns: 400 });
});

it('does not grow on endless garbage, false starts or messages that never end an epoch', async () => {
  const { reader, records } = await openReader(nmeaLog(1));
  const chunks = [
    joined(fc.sample(message, { seed: 3, numRuns: 300 })),
    Buffer.from(`$GPGSV,${'1,'.repeat(30_000)}`),
    Buffer.from(nmea('GPZDA,120000,12,09,2024,,') + nmea('GPGSV,1,1,01,07,10,020,30').repeat(2000)),
    Buffer.from('b56201070020d303ff2440000000000040'.repeat(20), 'hex'),
  ];
  const feed = (rounds) => {
    for (let round = 0; round < rounds; round++) for (const chunk of chunks) reader.push(chunk);
    records.length = 0;
    return retainedBytes();
  };
  const beforeBytes = feed(10);
  expect(feed(60) - beforeBytes).toBeLessThan(1e6);
});
