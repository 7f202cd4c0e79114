import { describe, expect, it } from 'vitest';
import { distanceM } from '../../../src/domain/geodesy.ts';
import { drift, injectFlight, outage, positionStep } from '../../../src/simulation/flight/attacks.ts';
import { leaderFollowerGame } from '../../../src/simulation/flight/scenarios.ts';
import { editFixes, editSamples, flight, watch } from './support.ts';

const leg = { speedMps: 7, windMps: 2, waypoints: [{ northM: 1400, eastM: 0 }] };
const cruise = flight(leg);
const lr = ['lr-trajectory'];
const truthAt = (records, timeS) =>
  records.find(({ sample, uptimeS }) => sample?.truth && uptimeS >= timeS - 1e-6).sample.truth;

describe('lr-trajectory', () => {
  it('catches a jump in a single step, and holds until the fix has jumped back', async () => {
    const { crossings } = await watch(lr, injectFlight(cruise, positionStep({ startS: 60, endS: 120 })));
    expect(crossings[0]).toMatchObject({
      check: 'single-step',
      uptimeS: expect.closeTo(60, 0),
      error: expect.closeTo(30, -1),
    });
    expect(crossings.filter((vote) => vote.check === 'single-step').length).toBeGreaterThanOrEqual(300);
    expect(crossings.at(-1).uptimeS).toBeLessThan(125);
  });

  it('alone alarms on a jump in a feed of positions only, and not on a step that multipath can make', async () => {
    const bare = editFixes(cruise, [0], () => ({ velNorthMps: null, velEastMps: null, satellites: null }))
      .filter(({ epoch }) => epoch)
      .map((record) => ({ ...record, sample: null }));
    const alertsOn = async (sizeM) => (await watch(lr, injectFlight(bare, positionStep({ startS: 60, sizeM })))).alerts;
    expect(await alertsOn(30)).toMatchObject([{ severity: 'critical', uptimeS: expect.closeTo(60, 0) }]);
    expect(await alertsOn(15)).toMatchObject([{ severity: 'warning', cause: 'position_fault' }]);
    expect(await alertsOn(4)).toEqual([]);
  });

  it('catches steps that each stay under the threshold, over several steps', async () => {
    const { crossings } = await watch(lr, injectFlight(cruise, drift({ startS: 60, speedMps: 5 })));
    expect(crossings[0].check).toBe('multi-step');
    expect(crossings[0].uptimeS - 60).toBeLessThanOrEqual(1.2);
  });

  it('keeps a corrected track along the leg, far from the false one', async () => {
    const { offers } = await watch(lr, injectFlight(cruise, positionStep({ startS: 60, sizeM: 500 })));
    const candidate = offers.findLast((vote) => vote.uptimeS <= 120).candidates.at(-1);
    expect(distanceM(candidate, truthAt(cruise, 120))).toBeLessThan(Math.min(40, candidate.uncertaintyM));
  });

  it('turns at the waypoints through an outage, where a straight line would fly on', async () => {
    const corner = flight({
      ...leg,
      waypoints: [
        { northM: 500, eastM: 0 },
        { northM: 500, eastM: 900 },
      ],
    });
    const { track } = await watch(lr, injectFlight(corner, outage({ startS: 60, endS: 125 })));
    const point = track.findLast(({ uptimeS }) => uptimeS <= 120);
    expect(point.source).toBe('lr');
    expect(distanceM(point, truthAt(corner, point.uptimeS))).toBeLessThan(50);
  });

  it('is quiet in turns, also without attitude, where the published rule alarms', async () => {
    const circuit = flight();
    expect((await watch(lr, circuit)).crossings).toEqual([]);
    expect(
      (
        await watch(
          lr,
          editSamples(circuit, [0], () => ({ attitude: null })),
        )
      ).crossings,
    ).toEqual([]);
    expect((await watch({ 'lr-trajectory': { rule: 'published' } }, circuit)).alerts[0].cause).toBe('spoofing');
  });

  it('follows its prediction under the published rule, once a jump has been seen', async () => {
    const diagonal = flight({ ...leg, waypoints: [{ northM: 1000, eastM: 1000 }] }).filter(
      ({ uptimeS }) => uptimeS > 30,
    );
    const { crossings } = await watch(
      { 'lr-trajectory': { rule: 'published' } },
      injectFlight(diagonal, positionStep({ startS: 60 })),
    );
    expect(crossings[0].uptimeS).toBeCloseTo(60, 0);
    expect(distanceM(crossings[0].candidates[0], truthAt(diagonal, 60))).toBeLessThan(10);
  });

  it("is in the evidence against the paper's adapting spoofer", async () => {
    const { alerts } = await watch(['flight-motion', ...lr], flight(leaderFollowerGame(1)));
    expect(alerts[0].uptimeS).toBeCloseTo(80, 0);
    expect(alerts[0].evidence.map((vote) => vote.detector)).toContain('lr-trajectory');
  });
});
