import { speedOfLightMps } from '../../domain/geodesy.ts';
import { Random } from '../../domain/random.ts';
import {
  type InputRecord,
  newClockOffset,
  newEpoch,
  newInputRecord,
  newNavigation,
  type Position,
} from '../../domain/records.ts';
import { bandOf } from '../../domain/signals.ts';
import { leapSecondsAt, utcMsToGpsS } from '../../domain/time.ts';
import { Oscillator, type OscillatorKind } from './oscillator.ts';
import { type Profile, type ProfileName, profiles } from './profiles.ts';
import { fixReporter, healthReporter } from './reports.ts';
import { Route } from './route.ts';
import { Sky } from './sky.ts';

export interface ReceiverOptions {
  device?: string;
  seed?: number;
  profile?: ProfileName;
  /** The profile's own when left out. */
  oscillator?: OscillatorKind;
  rateHz?: number;
  /** May be infinite. */
  durationS?: number;
  position?: Position;
  /** UTC milliseconds since 1970. */
  startMs?: number;
  /** The usual speed of a receiver that moves. */
  speedMps?: number;
  /** Whether a feed with raw measurements also carries ephemerides. It does by default. */
  ephemerides?: boolean;
  /** Adds comparisons with an independent clock. */
  referenceClock?: boolean;
}

const referenceNoiseS = 2e-8;

function bandsOf({ codes }: Profile): string[] {
  const signals = Object.entries(codes).flatMap(([satellite, list]) => list.map((code) => ({ satellite, code })));
  return [...new Set(signals.map(bandOf))];
}

function codeBiasM({ codeStepM }: Profile, slopeMps: number, timeS: number): number {
  // A stepping code clock is pulled back each time that it has run a whole step ahead.
  return codeStepM > 0 ? (slopeMps * timeS) % codeStepM : slopeMps * timeS;
}

/** The records of one healthy receiver, made as they are asked for. The same options give the same records. */
export function* simulateReceiver(options: ReceiverOptions = {}): Generator<InputRecord> {
  const { device = 'receiver', seed = 1, rateHz = 1, durationS = 600, speedMps = 0, ephemerides = true } = options;
  const { position = { latitudeDeg: 48.15, longitudeDeg: 11.57, altitudeM: 520 } } = options;
  const { startMs = Date.UTC(2026, 0, 15, 10) } = options;
  const profile = profiles[options.profile ?? 'ublox'];
  const stepS = 1 / rateHz;
  const random = new Random(seed);
  const clock = new Oscillator(options.oscillator ?? profile.oscillator, random, stepS);
  const route = new Route(position, speedMps, random, stepS);
  const sky = new Sky(profile, route, random, stepS);
  const fix = profile.fixErrorM === null ? null : fixReporter(route, profile.fixErrorM, random, stepS);
  const health = profile.gain === null ? null : healthReporter(profile.gain, bandsOf(profile), random, stepS);
  const slopeMps = random.uniform(0.3, 1) * profile.codeSlopeMps;
  const leapSeconds = leapSecondsAt(startMs);

  for (let index = 0; index < durationS * rateHz; index++) {
    const gnssTimeMs = startMs + (1000 * index) / rateHz;
    const gpsS = utcMsToGpsS(gnssTimeMs, leapSeconds);
    for (const ephemeris of sky.search(gpsS)) {
      if (!profile.raw || !ephemerides) break;
      yield newInputRecord({ device, navigation: newNavigation({ satellite: ephemeris.satellite, ephemeris }) });
    }
    if (options.referenceClock) {
      const offsetS = random.normal(0, referenceNoiseS);
      yield newInputRecord({ device, clockOffset: newClockOffset({ reference: 'rubidium', offsetS }) });
    }
    const biasM = codeBiasM(profile, slopeMps, index * stepS);
    const epoch = newEpoch({ signals: sky.measure(gpsS, clock, biasM), clockReset: clock.reset && profile.clock });
    epoch.fix = fix?.(sky.satellites) ?? null;
    epoch.stationPosition = fix === null ? position : null;
    epoch.health = health?.() ?? null;
    if (profile.clock) {
      epoch.clockBiasS = clock.biasS + biasM / speedOfLightMps + random.normal(0, 1e-9);
      epoch.clockDriftSps = clock.driftSps + random.normal(0, 1e-10);
      epoch.timeValid = true;
      epoch.leapSeconds = leapSeconds;
    }
    yield newInputRecord({ device, gnssTimeMs, epoch });
    clock.tick();
    route.tick();
  }
}
