import type { Offset } from '../../domain/geodesy.ts';
import { Random } from '../../domain/random.ts';
import { drift, type FlightAttack, outage, spoof } from './attacks.ts';
import type { Waypoint } from './autopilot.ts';
import type { FlightOptions } from './simulator.ts';

/** Options for `simulateFlight`; spread them to change some. */
export type Scenario = FlightOptions & { attacks: FlightAttack[] };

/** The PCA-CNN-LSTM paper's attack: the fix drifts east at 3 m/s, and the autopilot flies west to make up for it. */
export function eastwardDrift(seed: number, airframe: FlightOptions['airframe'] = 'multirotor'): Scenario {
  return { seed, airframe, durationS: 180, attacks: [drift({ startS: 120, speedMps: 3, bearingDeg: 90 })] };
}

/**
 * The LR paper's spoofer, against a vehicle that flies north. It tries a large offset; if the vehicle holds its
 * line, a small one that grows; and if the vehicle still holds its line, it gives up.
 */
function adaptingSpoofer(startS: number): FlightAttack {
  const patienceS = 20;
  const largeM = 60;
  const creepMps = 1.5;
  let failures = 0;
  let triedAtS = startS;
  let lineM = 0;
  const attack = spoof('leader-follower game', { startS }, (sinceS) => {
    if (failures === 0) return [largeM, 0];
    return failures === 1 ? [creepMps * (startS + sinceS - triedAtS), creepMps] : [0, 0];
  });
  attack.watch = (uptimeS, { eastM }) => {
    if (uptimeS < startS) lineM = eastM;
    if (failures === 2 || uptimeS - triedAtS < patienceS || lineM - eastM > attack.errorAt(uptimeS).eastM / 2) return;
    triedAtS = uptimeS;
    if (++failures === 2) attack.endS = uptimeS;
  };
  return attack;
}

/** The attack keeps the state of its game, so each flight needs a scenario of its own. */
export function leaderFollowerGame(seed: number, airframe: FlightOptions['airframe'] = 'multirotor'): Scenario {
  const speedMps = airframe === 'multirotor' ? 7 : 18;
  return {
    seed,
    airframe,
    speedMps,
    waypoints: [{ northM: 200 * speedMps, eastM: 0 }],
    attacks: [adaptingSpoofer(80)],
  };
}

/** The ConvNet paper's test: 3,000 s of straights and curves, with three outages of 60 s. */
export function outageRoute(seed: number): Scenario {
  const random = new Random(seed ^ 0x5eed);
  const waypoints: Waypoint[] = [];
  let at: Offset = { northM: 0, eastM: 0 };
  let courseRad = random.uniform(0, 2 * Math.PI);
  function go(lengthM: number): void {
    at = { northM: at.northM + lengthM * Math.cos(courseRad), eastM: at.eastM + lengthM * Math.sin(courseRad) };
    waypoints.push(at);
  }
  for (let straight = 0; straight < 200; straight++) {
    go(random.uniform(150, 600));
    const bendRad = random.pick([-1, 1]) * random.uniform(0.15, 0.4);
    for (let piece = 2 + random.integer(5); piece > 0; piece--) {
      courseRad += bendRad;
      go(50);
    }
  }
  const attacks = [700, 1500, 2300].map((startS) => outage({ startS, endS: startS + 60 }));
  return { seed, durationS: 3000, waypoints, attacks };
}

/** The LR paper's mission of 1,243 m, here in three legs, spoofed from about 200 m to its end. */
export function spoofedMission(seed: number): Scenario & { waypoints: Waypoint[] } {
  const waypoints = [
    { northM: 443, eastM: 0 },
    { northM: 683, eastM: 320 },
    { northM: 1067, eastM: 432 },
  ];
  // Taking off and gathering speed take about 8 s.
  const attack = drift({ startS: 8 + 200 / 8, bearingDeg: new Random(seed).uniform(0, 360) });
  return { seed, durationS: 600, speedMps: 8, waypoints, attacks: [attack] };
}
