import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { isAlarm } from '../../../src/domain/alerts.ts';
import { moved } from '../../../src/domain/geodesy.ts';
import { newFrontEnd, newHealth, newInputRecord } from '../../../src/domain/records.ts';
import { drift, injectFlight, jamming, outage, positionStep } from '../../../src/simulation/flight/attacks.ts';
import { editEpochs, editFixes, editSamples, flight, watch } from './support.ts';

const multirotor = flight();
const plane = flight({ airframe: 'fixedWing' });
const everyCheck = [
  'flight-motion',
  'barometer',
  'airspeed',
  'flight-reception',
  'signal-loss',
  'lr-trajectory',
  'link',
];
const near = (timeS, withinS = 1) => expect.toSatisfy((value) => value >= timeS && value <= timeS + withinS);
const withoutVelocity = (records) => editFixes(records, [0], () => ({ velNorthMps: null, velEastMps: null }));

describe('a healthy flight', () => {
  it('raises no alert through launch, turns and wind, at any fix rate', async () => {
    const options = fc.record({
      seed: fc.nat(),
      airframe: fc.constantFrom('multirotor', 'fixedWing'),
      gnssHz: fc.constantFrom(1, 2, 5, 10),
      windMps: fc.integer({ min: 0, max: 7 }),
    });
    async function quiet(given) {
      expect((await watch(everyCheck, flight(given))).alerts).toEqual([]);
    }
    await fc.assert(fc.asyncProperty(options, quiet), { seed: 5, numRuns: 12 });
  });

  it('raises none when the vehicle boots again 100 km away and 900 m higher', async () => {
    const elsewhere = editFixes(multirotor, [0], (fix) => ({ ...moved(fix, 1e5, 0), altitudeM: fix.altitudeM + 900 }));
    expect((await watch(everyCheck, [...multirotor, ...elsewhere])).alerts).toEqual([]);
  });
});

describe('flight-motion', () => {
  it.each([
    ['a multirotor', multirotor],
    ['a plane', plane],
    ['a plane that reports positions only, at 1 Hz', withoutVelocity(flight({ airframe: 'fixedWing', gnssHz: 1 }))],
  ])('alarms on a 30 m step of %s, for as long as it lasts', async (_, records) => {
    const { alerts } = await watch(['flight-motion'], injectFlight(records, positionStep({ startS: 60, endS: 150 })));
    expect(alerts[0]).toMatchObject({ severity: 'critical', uptimeS: near(60) });
    expect(alerts.filter(({ state }) => state === 'resolved')).toMatchObject([{ uptimeS: near(163, 4) }]);
  });

  it('names spoofing when the receiver tracks on undisturbed, and a fault when it lost satellites', async () => {
    const stepped = [...injectFlight(multirotor, positionStep({ startS: 60 }))];
    expect((await watch(['flight-motion'], stepped)).alerts.at(-1).cause).toBe('spoofing');
    const shaken = editFixes(stepped, [60, 70], () => ({ satellites: 5 }));
    expect((await watch(['flight-motion'], shaken)).alerts.at(-1).cause).toBe('position_fault');
  });

  it('doubts a fix that comes back from an outage further off than the vehicle can fly', async () => {
    const returning = (sizeM) =>
      injectFlight(multirotor, outage({ startS: 60, endS: 90 }), positionStep({ startS: 80, sizeM }));
    expect((await watch(['flight-motion'], returning(5000))).alerts).toMatchObject([
      { severity: 'critical', uptimeS: near(90) },
    ]);
    expect((await watch(['flight-motion'], returning(0))).alerts).toEqual([]);
  });

  describe('on a step of 25 m', () => {
    const rtk = (records, span) => editFixes(records, span, () => ({ mode: 'rtkFixed' }));
    const stepped = [...injectFlight(multirotor, positionStep({ startS: 60, endS: 120, sizeM: 25 }))];
    const linesOf = async (records) => (await watch([...everyCheck, 'inertial', 'cnn-lstm'], records)).alerts;

    it('gives an info line as RTK begins, and another as it ends', async () => {
      const firing = (await linesOf(rtk(stepped, [60, 120]))).filter(({ state }) => state === 'firing');
      expect(firing).toMatchObject([60, 120].map((timeS) => ({ severity: 'info', uptimeS: near(timeS) })));
    });

    it('alarms when it ends RTK, also for a second time', async () => {
      const twice = injectFlight(stepped, positionStep({ startS: 170, sizeM: 25 }));
      const alerts = await linesOf(rtk(rtk([...twice], [0, 60]), [120, 170]));
      const opened = alerts.filter(({ revision }) => revision === 0);
      expect(opened).toMatchObject([60, 170].map((timeS) => ({ severity: 'critical', uptimeS: near(timeS) })));
    });
  });

  it('is not misled by fixes that a stalled autopilot read late', async () => {
    const stalled = plane
      .map((record) =>
        record.epoch && record.uptimeS >= 60 && record.uptimeS < 61.5
          ? { ...record, uptimeS: 61.5 + record.uptimeS / 1e4 }
          : record,
      )
      .sort((one, other) => one.uptimeS - other.uptimeS);
    expect((await watch(['flight-motion'], stalled)).alerts).toEqual([]);
  });

  it('catches a position that walks off without its velocity, and remembers the offset', async () => {
    const walked = editFixes(multirotor, [60], (fix, sinceS) => moved(fix, 3 * Math.min(sinceS, 30), 0));
    expect((await watch(['flight-motion'], walked)).alerts).toMatchObject([
      { severity: 'critical', uptimeS: near(60, 12) },
    ]);
  });

  it('warns of a speed that no multirotor gains, and not of a sudden stop', async () => {
    const speeding = injectFlight(multirotor, drift({ startS: 60, speedMps: 40 }));
    expect((await watch(['flight-motion'], speeding)).alerts[0]).toMatchObject({
      severity: 'warning',
      cause: 'position_fault',
    });
    const wreck = plane.findLast((record) => record.epoch && record.uptimeS < 100).epoch.fix;
    const crashed = editFixes(plane, [100], () => ({ ...wreck, velNorthMps: 0, velEastMps: 0 }));
    expect((await watch(['flight-motion'], crashed)).alerts).toEqual([]);
  });
});

describe('barometer', () => {
  it('alarms while the GNSS altitude has stepped away', async () => {
    const { alerts } = await watch(
      ['barometer'],
      editFixes(multirotor, [60, 120], (fix) => ({ altitudeM: fix.altitudeM + 30 })),
    );
    expect(alerts).toMatchObject([
      { severity: 'critical', uptimeS: near(60) },
      { state: 'resolved', uptimeS: near(134, 2) },
    ]);
  });

  it('warns of a slow climb that the air does not show, and alarms once it is large', async () => {
    const { alerts } = await watch(
      ['barometer'],
      editFixes(multirotor, [60], (fix, sinceS) => ({ altitudeM: fix.altitudeM + sinceS })),
    );
    expect(alerts).toMatchObject([{ severity: 'warning', uptimeS: near(85, 20) }, { severity: 'critical' }]);
  });

  it('only warns when it is the barometer that jumps', async () => {
    const jumped = editSamples(multirotor, [60], ({ baroAltitudeM }) => ({
      baroAltitudeM: baroAltitudeM && baroAltitudeM + 200,
    }));
    expect((await watch(['barometer'], jumped)).alerts).toMatchObject([{ severity: 'warning' }]);
  });
});

describe('airspeed', () => {
  it('warns of a ground speed that no change of wind explains', async () => {
    const { alerts } = await watch(['airspeed'], injectFlight(plane, drift({ startS: 120, speedMps: 15 })));
    expect(alerts[0]).toMatchObject({ severity: 'warning', cause: 'position_fault', uptimeS: near(120, 20) });
  });

  it('abstains on a multirotor', async () => {
    expect((await watch(['airspeed'], multirotor)).abstentions).toEqual(
      new Set(['needs an airspeed in flight and GNSS velocity']),
    );
  });
});

describe('flight-reception', () => {
  const detectors = ['flight-reception', 'signal-loss', 'front-end'];
  const noisy = (records, span) =>
    editEpochs(records, span, ({ health }) => ({
      health: newHealth({
        frontEnds: health.frontEnds.map((each) => newFrontEnd({ ...each, noiseLevel: 1.5 * each.noiseLevel })),
      }),
    }));
  const shaded = (records, span) => editFixes(records, span, () => ({ satellites: 5 }));
  const causesOf = async (records) =>
    (await watch(detectors, records)).alerts.filter(({ state }) => state === 'firing').map(({ cause }) => cause);

  it('names jamming when satellites go as power comes, until it ends', async () => {
    const { alerts } = await watch(detectors, injectFlight(multirotor, jamming({ startS: 60, endS: 120 })));
    expect(alerts).toMatchObject([
      { cause: 'jamming', uptimeS: near(60, 3) },
      { state: 'resolved', uptimeS: near(134, 3) },
    ]);
  });

  it('names jamming when much power takes only a few of many satellites', async () => {
    const thinned = editFixes(multirotor, [60], ({ satellites }) => ({ satellites: satellites - 4 }));
    const [{ epoch }] = multirotor.filter((record) => record.epoch);
    expect(epoch.fix.satellites).toBeGreaterThan(12);
    expect(await causesOf(thinned)).toEqual([]);
    expect(await causesOf(noisy(thinned, [60]))).toEqual(['jamming']);
  });

  it('names spoofing when they come back through that power', async () => {
    expect(await causesOf(shaded(noisy(multirotor, [60]), [60, 64]))).toEqual(['jamming', 'spoofing']);
  });

  it('takes shade for signal loss, a short one for nothing, and a camera for nothing', async () => {
    expect(await causesOf(shaded(multirotor, [60, 80]))).toEqual(['signal_loss']);
    expect(await causesOf(shaded(multirotor, [60, 63]))).toEqual([]);
    expect(await causesOf(noisy(multirotor, [60]))).toEqual([]);
  });

  it('does not call a crash an attack', async () => {
    const struck = editSamples(multirotor, [59.5, 59.7], () => ({ accelMps2: { x: 90, y: 0, z: -40 } }));
    expect(await causesOf(shaded(noisy(struck, [60]), [60]))).toEqual(['signal_loss']);
  });

  it('warns of a lost fix, whether or not the receiver says so, and not of a link that was down', async () => {
    for (const silent of [false, true]) {
      expect(await causesOf(injectFlight(multirotor, outage({ startS: 60, endS: 70, silent })))).toEqual([
        'signal_loss',
      ]);
    }
    expect(
      await causesOf(
        multirotor.filter(({ uptimeS, epoch }) => uptimeS < (epoch ? 60 : 61.5) || uptimeS > (epoch ? 81 : 80)),
      ),
    ).toEqual([]);
  });
});

describe('a vehicle that stops sending', () => {
  const thenSilence = async (records) =>
    (
      await watch(
        ['link', 'flight-motion'],
        [...records, newInputRecord({ device: records[0].device, kind: 'vehicle', control: 'silence' })],
      )
    ).alerts;
  const unsaid = editSamples(multirotor, [0], () => ({ armed: null, airborne: null }));

  it('is silent in flight, which is no alarm', async () => {
    for (const records of [multirotor, unsaid]) {
      const alerts = await thenSilence(records);
      expect(alerts).toMatchObject([{ cause: 'silent' }]);
      expect(alerts.some(isAlarm)).toBe(false);
    }
  });

  it('has been switched off if it had landed, or stood where it started', async () => {
    expect(await thenSilence(editSamples(multirotor, [190], () => ({ armed: true, airborne: false })))).toEqual([]);
    expect(await thenSilence(editSamples(unsaid, [0], (_, timeS) => ({ armed: timeS < 190 })))).toEqual([]);
    expect(await thenSilence(unsaid.filter(({ uptimeS }) => uptimeS < 4))).toEqual([]);
  });
});
