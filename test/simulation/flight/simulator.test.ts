import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { distanceM, offsetFrom } from '../../../src/domain/geodesy.ts';
import { drift, injectFlight, jamming, outage, positionStep, pull } from '../../../src/simulation/flight/attacks.ts';
import { eastwardDrift, leaderFollowerGame, spoofedMission } from '../../../src/simulation/flight/scenarios.ts';
import { simulateFlight } from '../../../src/simulation/flight/simulator.ts';

const epochsOf = (records) => [...records].filter((record) => record.epoch !== null);
const missOf = (records) => distanceM(records.at(-1).sample.truth, records.at(-1).sample.waypoint);

/** Flies with the autopilot steering by the truth. */
function flyUndeceived(scenario) {
  const epochs = [];
  for (const record of simulateFlight({ ...scenario, steerBy: () => epochs.at(-1).sample.truth })) {
    if (record.epoch !== null) epochs.push(record);
  }
  return epochs;
}

describe('the flight simulator', () => {
  it('repeats a seed exactly', () => {
    const fly = (seed) => [...simulateFlight({ seed, durationS: 10 })];
    expect(fly(3)).toEqual(fly(3));
    expect(fly(3).at(-1).sample).not.toEqual(fly(4).at(-1).sample);
  });

  it.each(['multirotor', 'fixedWing'])('brings a %s to its last waypoint', (airframe) => {
    const { waypoints } = spoofedMission(1);
    expect(missOf(epochsOf(simulateFlight({ airframe, waypoints })))).toBeLessThan(10);
  });

  it.each([0, 0.1, 0.2, 0.34])('reports where the vehicle was %f s ago', (gnssLagS) => {
    const { epoch, sample } = epochsOf(
      simulateFlight({ airframe: 'fixedWing', durationS: 9, gnssErrorM: 0, gnssLagS }),
    ).at(-1);
    expect(distanceM(epoch.fix, sample.truth) / Math.hypot(epoch.fix.velNorthMps, epoch.fix.velEastMps)).toBeCloseTo(
      gnssLagS,
      2,
    );
  });

  it('flies west while the fix drifts east', () => {
    const waypoints = [{ northM: 2000, eastM: 0 }];
    const epochs = epochsOf(simulateFlight({ ...eastwardDrift(1), waypoints }));
    const start = epochs[0].sample.truth;
    expect(Math.abs(offsetFrom(start, epochs.at(-1).epoch.fix).eastM)).toBeLessThan(5);
    expect(offsetFrom(start, epochs.at(-1).sample.truth).eastM).toBeLessThan(-170);
  });

  it('misses the goal of a spoofed mission, unless it is told where it is', () => {
    expect(missOf(epochsOf(simulateFlight(spoofedMission(1))))).toBeGreaterThan(200);
    expect(missOf(flyUndeceived(spoofedMission(1)))).toBeLessThan(3);
  });

  it('has a spoofer that gives up only on a vehicle that holds its line', () => {
    const [won, lost] = [leaderFollowerGame(1), leaderFollowerGame(1)];
    expect(missOf(epochsOf(simulateFlight(won)))).toBeGreaterThan(50);
    flyUndeceived(lost);
    expect([won, lost].map(({ attacks }) => attacks[0].endS)).toEqual([Number.POSITIVE_INFINITY, 120]);
  });
});

describe('attacks injected into a flight', () => {
  const flight = epochsOf(simulateFlight({ durationS: 40 }));

  it('move the fix by their stated error, and nothing else', () => {
    const kinds = fc.constantFrom(positionStep, drift, pull, (aim) => drift({ ...aim, easeS: 2 }));
    const property = fc.property(
      kinds,
      fc.integer({ min: 0, max: 359 }),
      fc.nat(flight.length - 1),
      (make, bearingDeg, index) => {
        const attack = make({ startS: 10, endS: 30, bearingDeg });
        const honest = flight[index].epoch.fix;
        const { fix } = [...injectFlight(flight, attack)][index].epoch;
        const error = attack.errorAt(flight[index].uptimeS);
        expect(offsetFrom(honest, fix).eastM).toBeCloseTo(error.eastM, 3);
        expect(fix.velNorthMps - honest.velNorthMps).toBeCloseTo(error.northMps, 6);
        expect([fix.satellites, fix.horizontalAccuracyM]).toEqual([honest.satellites, honest.horizontalAccuracyM]);
        expect(attack.errorAt(11.01).eastM - attack.errorAt(10.99).eastM).toBeCloseTo(
          0.02 * attack.errorAt(11).eastMps,
          6,
        );
      },
    );
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it('take the fix away in an outage and under jamming', () => {
    const at20S = (attack) => [...injectFlight(flight, attack)].find(({ uptimeS }) => uptimeS === 20).epoch;
    expect(at20S(outage({ startS: 10 }))).toMatchObject({ fix: null, fixLost: true });
    expect(at20S(outage({ startS: 10, silent: true }))).toBeNull();
    expect(at20S(jamming({ startS: 10 })).health.frontEnds[0].jammingIndicator).toBeGreaterThan(150);
  });
});
