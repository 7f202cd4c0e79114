import { type LatLon, moved, offsetFrom } from '../../domain/geodesy.ts';
import { Random } from '../../domain/random.ts';
import {
  type Epoch,
  type InputRecord,
  newEpoch,
  newFix,
  newInputRecord,
  newSample,
  type Position,
} from '../../domain/records.ts';
import { Wander } from '../receiver/wander.ts';
import { type Body, fixedWing, multirotor, newBody, type Triple } from './airframes.ts';
import { attackRecord, type FlightAttack } from './attacks.ts';
import { Autopilot, type Waypoint } from './autopilot.ts';
import { gnssErrors, type ImuGrade, imuGrades, Sensors } from './sensors.ts';

/** How the wind departs from its mean. */
export interface Weather {
  /** Of the mean, and how long a gust lasts. */
  gustShare: number;
  gustS: number;
  /** The mean grows with height to this power, as it does near the ground. */
  shear: number;
}

const usualWeather: Weather = { gustShare: 0.2, gustS: 10, shear: 0 };

export function drawWeather(random: Random): Weather {
  return { gustShare: random.uniform(0.06, 0.22), gustS: random.uniform(3, 25), shear: random.uniform(0, 0.2) };
}

/** Whatever is not given is drawn from the seed: the airframe's drag and agility, the route, the wind, the lag. */
export interface FlightOptions {
  seed?: number;
  device?: string;
  airframe?: 'multirotor' | 'fixedWing';
  /** May be infinite. */
  durationS?: number;
  /** The flight ends when the autopilot believes that it has reached the last one. Without them it flies a circuit. */
  waypoints?: readonly Waypoint[];
  origin?: LatLon;
  startTimeMs?: number;
  /** When a multirotor takes off; 5 unless given. A fixed-wing starts in the air. */
  takeOffS?: number;
  heightM?: number;
  speedMps?: number;
  /** The mean. */
  windMps?: number;
  weather?: Weather;
  imu?: ImuGrade;
  /** 20 or more, and a multiple of `gnssHz`. */
  imuHz?: number;
  gnssHz?: number;
  gnssErrorM?: number;
  gnssLagS?: number;
  /** The autopilot reacts to these. */
  attacks?: readonly FlightAttack[];
  /** Asked after each epoch has been handed out. The autopilot steers by the answer, and by its own fix for null. */
  steerBy?(): LatLon | null;
}

const groundAltitudeM = 420;
const slowSensorHz = 10;

function circuit(random: Random, radiusM: number): Waypoint[] {
  const corners = 4 + random.integer(3);
  const firstRad = random.uniform(0, 2 * Math.PI);
  return Array.from({ length: corners }, (_, corner) => {
    const bearingRad = firstRad + (2 * Math.PI * corner) / corners;
    const rangeM = radiusM * random.uniform(0.6, 1.2);
    return { northM: rangeM * Math.cos(bearingRad), eastM: rangeM * Math.sin(bearingRad) };
  });
}

/** Takes the height as a share of the flight's usual one. */
function winds(random: Random, meanMps: number, weather: Weather, stepS: number): (height: number) => Triple {
  const towardsRad = random.uniform(0, 2 * Math.PI);
  const gustMps = weather.gustShare * meanMps;
  const [north, east, down] = [1, 1, 0.25].map((share) => new Wander(random, share * gustMps, weather.gustS, stepS));
  return (height) => {
    const steadyMps = meanMps * height ** weather.shear;
    return [
      steadyMps * Math.cos(towardsRad) + north.next(),
      steadyMps * Math.sin(towardsRad) + east.next(),
      down.next(),
    ];
  };
}

function positionAt(origin: LatLon, northM: number, eastM: number, heightM: number): Position {
  const { latitudeDeg, longitudeDeg } = moved(origin, northM, eastM);
  return { latitudeDeg, longitudeDeg, altitudeM: groundAltitudeM + heightM };
}

type Motion = Pick<Body, 'positionM' | 'velocityMps'>;

function receiver(random: Random, origin: LatLon, errorM: number, stepS: number): (motion: Motion) => Epoch {
  const nextError = gnssErrors(random, errorM, stepS);
  const satellites = 11 + random.integer(8);
  return ({ positionM, velocityMps }) => {
    const error = nextError();
    const fix = newFix({
      ...positionAt(origin, positionM[0] + error.northM, positionM[1] + error.eastM, error.upM - positionM[2]),
      velNorthMps: velocityMps[0] + error.northMps,
      velEastMps: velocityMps[1] + error.eastMps,
      velDownMps: velocityMps[2] + error.downMps,
      satellites,
      horizontalAccuracyM: errorM,
    });
    const frontEnd = {
      band: 'L1',
      agcPercent: null,
      spectrum: null,
      agcDb: null,
      noiseLevel: 90 + random.integer(5),
      jammingIndicator: 20 + random.integer(6),
    };
    const health = {
      frontEnds: [frontEnd],
      jamming: null,
      spoofing: null,
      authenticationFailed: null,
      antenna: null,
      jammedBands: [],
    };
    return newEpoch({ fix, health });
  };
}

/** One record per IMU sample, from uptime 0. Those at the fix rate also carry the epoch, the waypoint and the truth. */
export function* simulateFlight(options: FlightOptions = {}): Generator<InputRecord> {
  const { seed = 1, device = `drone-${seed}`, airframe = 'multirotor', durationS = 300, attacks = [] } = options;
  const { origin = { latitudeDeg: 47.3977, longitudeDeg: 8.5456 }, startTimeMs = Date.UTC(2025, 5, 2, 9) } = options;
  const { imu = imuGrades.best, imuHz = 50, gnssHz = 5, gnssErrorM = 2, heightM = 40, takeOffS = 5 } = options;
  const random = new Random(seed);
  const hovers = airframe === 'multirotor';
  const stepS = 1 / imuHz;
  const stepsPerFix = Math.round(imuHz / gnssHz);
  const stepsPerSlow = Math.round(imuHz / slowSensorHz);
  const speedMps = options.speedMps ?? (hovers ? random.uniform(5, 10) : random.uniform(16, 22));
  const lagSteps = Math.round((options.gnssLagS ?? random.uniform(0.05, 0.35)) * imuHz);
  const waypoints = options.waypoints ?? circuit(random, 25 * speedMps);
  const nextWind = winds(
    random,
    options.windMps ?? random.uniform(1, 5),
    options.weather ?? usualWeather,
    stepsPerSlow * stepS,
  );
  const fly = hovers ? multirotor(random) : fixedWing(random, speedMps);
  const sensors = new Sensors(random, imu, stepS, stepsPerSlow * stepS);
  const receive = receiver(random, origin, gnssErrorM, stepsPerFix * stepS);

  const courseRad = Math.atan2(waypoints[0].eastM, waypoints[0].northM);
  const autopilot = new Autopilot({ waypoints, heightM, speedMps, hovers, loop: !options.waypoints }, courseRad);
  let windMps = nextWind(1);
  const launchMps: Triple = [
    speedMps * Math.cos(courseRad) + windMps[0],
    speedMps * Math.sin(courseRad) + windMps[1],
    0,
  ];
  const body = hovers
    ? newBody([0, 0, 0], [0, 0, 0], random.uniform(-Math.PI, Math.PI))
    : newBody([0, 0, -heightM], launchMps, courseRad);
  const { positionM, velocityMps } = body;
  const past: Motion[] = [];

  for (let step = 0; step < durationS * imuHz; step++) {
    const uptimeS = step / imuHz;
    const airborne = !hovers || uptimeS >= takeOffS;
    const before: Triple = [...velocityMps];
    if (airborne) {
      autopilot.steer(body, stepS);
      fly(body, autopilot.demand, windMps, stepS);
      for (let axis = 0; axis < 3; axis++) positionM[axis] += (stepS * (before[axis] + velocityMps[axis])) / 2;
    }
    if (step === 0 || (step + lagSteps) % stepsPerFix === 0)
      past.push({ positionM: [...positionM], velocityMps: [...velocityMps] });

    const sample = newSample({ accelMps2: sensors.accel(body, before), gyroRadps: sensors.gyro(body) });
    const record = newInputRecord({ device, kind: 'vehicle', uptimeS, sample });
    if (step % stepsPerSlow === 0) {
      windMps = nextWind(Math.max(1, -positionM[2]) / heightM);
      sample.magUt = sensors.mag(body);
      sample.baroAltitudeM = sensors.baro(body);
      sample.attitude = sensors.attitude(body);
      if (!hovers) sample.airspeedMps = sensors.airspeed(body, windMps);
    }
    if (step % stepsPerFix !== 0 || step < lagSteps) {
      yield record;
      continue;
    }

    const { waypoint } = autopilot;
    sample.armed = true;
    sample.airborne = airborne;
    sample.airframe = airframe;
    sample.waypoint = positionAt(origin, waypoint.northM, waypoint.eastM, waypoint.heightM ?? heightM);
    sample.truth = positionAt(origin, positionM[0], positionM[1], -positionM[2]);
    const measured = past.splice(0, past.length - Math.floor(lagSteps / stepsPerFix)).at(-1) as Motion;
    record.epoch = receive(measured);
    record.gnssTimeMs = startTimeMs + (1000 * (step - lagSteps)) / imuHz;
    for (const attack of attacks) attack.watch?.(uptimeS, { northM: positionM[0], eastM: positionM[1] });
    const reported = attackRecord(record, attacks);
    yield reported;
    if (autopilot.arrived) return;

    const given = options.steerBy?.() ?? null;
    const fix = reported.epoch?.fix;
    if (given !== null) autopilot.believe(offsetFrom(sample.truth, given), 1 / gnssHz);
    else if (fix) {
      const { northM, eastM } = offsetFrom(moved(origin, measured.positionM[0], measured.positionM[1]), fix);
      const northMps = (fix.velNorthMps as number) - measured.velocityMps[0];
      const eastMps = (fix.velEastMps as number) - measured.velocityMps[1];
      autopilot.believe({ northM, eastM, northMps, eastMps }, 1 / gnssHz);
    }
  }
}
