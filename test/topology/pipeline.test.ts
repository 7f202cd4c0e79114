import fc from 'fast-check';
import { beforeAll, expect, it } from 'vitest';
import { defineDetector } from '../../src/detectors/detector.ts';
import { isAlarm } from '../../src/domain/alerts.ts';
import { newEpoch, newFix, newInputRecord, newSample, newSignal } from '../../src/domain/records.ts';
import { replay } from '../../src/evaluation/replay.ts';
import { injectAttack } from '../../src/simulation/attacks/receiver-attacks.ts';
import { simulateFleet } from '../../src/simulation/fleet.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { Stamper } from '../../src/sources/stamper.ts';
import { compileTopology } from '../../src/topology/pipeline.ts';
import { loadTopology } from '../../src/topology/topology.ts';

let newPipeline;
let records;
let expected;
const visible = ({ alerts, tracks, statuses }) => ({ alerts, tracks, statuses });
const joined = (parts) =>
  Object.fromEntries(Object.keys(expected).map((key) => [key, parts.flatMap((part) => part[key])]));
const asText = (outputs) => JSON.stringify(outputs);

beforeAll(async () => {
  newPipeline = await compileTopology(loadTopology());
  const fleet = simulateFleet({ receivers: 10, drones: 1, attacksFromS: 60 });
  const stamper = new Stamper('test', fleet.siteOf);
  records = Array.from({ length: 100 }, (_, timeS) => fleet.until(timeS))
    .flat()
    .map((record) => stamper.stamp(record));
  expected = visible(newPipeline().process(records));
});

it('the fleet is attacked, and no detector fails on it', () => {
  expect(new Set(expected.alerts.filter(isAlarm).flatMap((line) => line.devices)).size).toBe(11);
  expect(expected.statuses.flatMap((status) => status.missingDetectors)).toEqual([]);
});

it('results depend neither on batch boundaries nor on a restart from saved state at each', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(records.length), { minLength: 3, maxLength: 12 }), (cuts) => {
      const edges = [0, ...cuts.sort((one, other) => one - other), records.length];
      let pipeline = newPipeline();
      const parts = edges.slice(1).map((end, index) => {
        const saved = pipeline.stages.map((stage) => structuredClone(stage.states));
        pipeline = newPipeline();
        for (const [at, stage] of pipeline.stages.entries())
          for (const [device, state] of saved[at]) stage.states.set(device, state);
        return pipeline.process(records.slice(edges[index], end));
      });
      expect(asText(joined(parts)) === asText(expected)).toBe(true);
    }),
    { seed: 3, numRuns: 3 },
  );
});

it('records that are delivered twice count once', () => {
  const pipeline = newPipeline();
  const parts = [pipeline.process(records.slice(0, 4000)), pipeline.process(records.slice(3000))];
  expect(asText(joined(parts)) === asText(expected)).toBe(true);
});

it('a detector that throws is named, makes trust unknown, and the others go on', async () => {
  const judge = () => {
    throw new Error('broken');
  };
  const broken = defineDetector({
    name: 'broken',
    doc: '',
    kinds: ['receiver'],
    stateVersion: 1,
    parameters: {},
    create: () => ({ start: () => ({}), judge }),
  });
  const pipeline = (await compileTopology(loadTopology('default', [broken])))();
  const statuses = [];
  const jammed = injectAttack(simulateReceiver({ durationS: 90 }), { kind: 'jamming', startS: 60 });
  const alerts = replay(pipeline, jammed, { fixed: true }, (outputs) => statuses.push(...outputs.statuses));
  expect(alerts.find(isAlarm)).toMatchObject({ cause: 'jamming', missingDetectors: ['broken'] });
  expect(statuses.flatMap(({ trust }) => Object.values(trust))).not.toContain('trusted');
});

it('no detector throws on records of any content', () => {
  const number = (min, max) => fc.double({ min, max, noNaN: true });
  const maybe = (arbitrary) => fc.option(arbitrary, { freq: 4 });
  const vector = fc.record({ x: number(-200, 200), y: number(-200, 200), z: number(-200, 200) });
  const signal = fc
    .record({
      satellite: fc.constantFrom('G01', 'G02', 'G03', 'G04', 'G05', 'E11', 'R07', 'S23', '', 'X999'),
      code: fc.constantFrom('1C', '2W', '5Q', ''),
      cn0DbHz: maybe(number(-10, 200)),
      pseudorangeM: maybe(number(-1e9, 1e9)),
      carrierPhaseCycles: maybe(number(-1e9, 1e9)),
      dopplerHz: maybe(number(-1e4, 1e4)),
    })
    .map(newSignal);
  const fix = fc
    .record({
      latitudeDeg: number(-90, 90),
      longitudeDeg: number(-180, 180),
      altitudeM: maybe(number(-1e5, 1e7)),
      velNorthMps: maybe(number(-1e3, 1e3)),
      velEastMps: maybe(number(-1e3, 1e3)),
    })
    .map(newFix);
  const part = fc.record({
    stepS: fc.constantFrom(0, 0.02, 0.2, 1, 1, 1, 30, 1e6, -5),
    epoch: maybe(
      fc.record({ fix: maybe(fix), signals: fc.array(signal), clockBiasS: maybe(number(-1, 1)) }).map(newEpoch),
    ),
    sample: maybe(
      fc
        .record({
          accelMps2: maybe(vector),
          gyroRadps: maybe(vector),
          magUt: maybe(vector),
          baroAltitudeM: maybe(number(-1e4, 1e4)),
        })
        .map(newSample),
    ),
  });
  fc.assert(
    fc.property(
      fc.array(part, { minLength: 40, maxLength: 120 }),
      fc.constantFrom('receiver', 'vehicle'),
      fc.boolean(),
      (parts, kind, fixed) => {
        let atS = 0;
        const odd = parts.map(({ stepS, ...rest }) => {
          atS += stepS;
          return newInputRecord({
            device: 'odd',
            kind,
            gnssTimeMs: 1.7e12 + 1000 * atS,
            uptimeS: kind === 'vehicle' ? atS : null,
            ...rest,
          });
        });
        replay(newPipeline(), odd, { fixed }, ({ judged }) => {
          expect(judged.flatMap(({ ballots }) => ballots.filter(({ failure }) => failure !== null))).toEqual([]);
        });
      },
    ),
    { seed: 5, numRuns: 60 },
  );
});

it.each(['receiver', 'vehicle'])('a pipeline for one kind has fewer stages, and the same results: %s', (kind) => {
  const own = records.filter((record) => record.kind === kind);
  const [general, special] = [newPipeline(), newPipeline(kind)];
  const outputs = visible(special.process(own));
  expect(outputs.alerts.some(isAlarm)).toBe(true);
  expect(asText(outputs)).toBe(asText(visible(general.process(own))));
  expect(special.stages.length).toBeLessThan(general.stages.length);
});
