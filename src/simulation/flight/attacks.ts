import { type Offset, radPerDeg } from '../../domain/geodesy.ts';
import { type Cause, type Epoch, type InputRecord, newEpoch, newFix } from '../../domain/records.ts';
import { displaceFix } from '../attacks/false-geometry.ts';

/** How far the reported fix is from the honest one. */
export interface FixError extends Offset {
  northMps: number;
  eastMps: number;
}

/** Times are the vehicle's uptime. An attack acts from `startS` up to, but not at, `endS`. */
export interface FlightAttack {
  name: string;
  cause: Extract<Cause, 'spoofing' | 'jamming' | 'signal_loss'>;
  startS: number;
  endS: number;
  errorAt(uptimeS: number): FixError;
  /** Gives what the receiver reports in place of `epoch`, or null when it reports nothing. */
  alter(epoch: Epoch, uptimeS: number): Epoch | null;
  /** Tells a spoofer that adapts where the simulated vehicle really is, from its starting point. */
  watch?(uptimeS: number, position: Offset): void;
}

export interface Span {
  startS: number;
  /** To the end of the flight unless given. */
  endS?: number;
}

export interface Aimed extends Span {
  /** Where the fix is moved to, clockwise from north; east unless given. */
  bearingDeg?: number;
}

/** The error along the attack's bearing, some time after its start. */
export type Profile = (sinceS: number) => [distanceM: number, speedMps: number];

const noError: FixError = { northM: 0, eastM: 0, northMps: 0, eastMps: 0 };

/** Moves position and velocity consistently, and leaves satellite count and accuracy as they are. */
export function spoof(name: string, aim: Aimed, profile: Profile): FlightAttack {
  const { startS, endS = Number.POSITIVE_INFINITY, bearingDeg = 90 } = aim;
  const north = Math.cos(bearingDeg * radPerDeg);
  const east = Math.sin(bearingDeg * radPerDeg);
  function errorAt(uptimeS: number): FixError {
    if (uptimeS < startS || uptimeS >= endS) return noError;
    const [distanceM, speedMps] = profile(uptimeS - startS);
    return { northM: distanceM * north, eastM: distanceM * east, northMps: speedMps * north, eastMps: speedMps * east };
  }
  function alter(epoch: Epoch, uptimeS: number): Epoch {
    const error = errorAt(uptimeS);
    const rate = { northM: error.northMps, eastM: error.eastMps };
    return epoch.fix === null ? epoch : newEpoch({ ...epoch, fix: displaceFix(epoch.fix, error, rate) });
  }
  return { name, cause: 'spoofing', startS, endS, errorAt, alter };
}

export function positionStep({ sizeM = 30, ...aim }: Aimed & { sizeM?: number }): FlightAttack {
  return spoof('position step', aim, () => [sizeM, 0]);
}

/** A steady drift, reached at once or, with `easeS`, at a constant acceleration. */
export function drift({
  speedMps = 3,
  easeS = 0,
  ...aim
}: Aimed & { speedMps?: number; easeS?: number }): FlightAttack {
  return spoof(easeS > 0 ? 'eased drift' : 'sudden drift', aim, (sinceS) =>
    sinceS < easeS
      ? [(speedMps * sinceS * sinceS) / (2 * easeS), (speedMps * sinceS) / easeS]
      : [speedMps * (sinceS - easeS / 2), speedMps],
  );
}

export function pull({ accelMps2 = 0.5, ...aim }: Aimed & { accelMps2?: number }): FlightAttack {
  return spoof('smooth pull', aim, (sinceS) => [(accelMps2 * sinceS * sinceS) / 2, accelMps2 * sinceS]);
}

function denial(span: Span, name: string, cause: FlightAttack['cause'], alter: FlightAttack['alter']): FlightAttack {
  return {
    name,
    cause,
    startS: span.startS,
    endS: span.endS ?? Number.POSITIVE_INFINITY,
    errorAt: () => noError,
    alter,
  };
}

/** The receiver says that it has no fix or, when `silent`, says nothing. */
export function outage({ silent = false, ...span }: Span & { silent?: boolean }): FlightAttack {
  return denial(span, 'outage', 'signal_loss', ({ health }) => (silent ? null : newEpoch({ fixLost: true, health })));
}

/** The front end shows the interference while satellites fall away over `fadeS`; then the fix is lost. */
export function jamming({ fadeS = 3, ...span }: Span & { fadeS?: number }): FlightAttack {
  return denial(span, 'jamming', 'jamming', ({ fix, health }, uptimeS) => {
    const left = 1 - (uptimeS - span.startS) / fadeS;
    const frontEnds = health?.frontEnds.map((frontEnd) => ({
      ...frontEnd,
      agcPercent: frontEnd.agcPercent && frontEnd.agcPercent / 4,
      noiseLevel: frontEnd.noiseLevel && frontEnd.noiseLevel * 2,
      jammingIndicator: frontEnd.jammingIndicator === null ? null : Math.min(255, frontEnd.jammingIndicator + 150),
    }));
    const jammed = health && frontEnds ? { ...health, frontEnds } : null;
    if (fix === null || left <= 0) return newEpoch({ fixLost: true, health: jammed });
    const weakened = newFix({
      ...fix,
      satellites: fix.satellites && Math.round(4 + (fix.satellites - 4) * left),
      horizontalAccuracyM: fix.horizontalAccuracyM && fix.horizontalAccuracyM * (5 - 4 * left),
    });
    return newEpoch({ fix: weakened, health: jammed });
  });
}

/** The record as the attacks leave it. The given record is not changed. */
export function attackRecord(record: InputRecord, attacks: readonly FlightAttack[]): InputRecord {
  const { uptimeS } = record;
  let { epoch } = record;
  if (uptimeS === null) return record;
  for (const attack of attacks) {
    if (epoch !== null && uptimeS >= attack.startS && uptimeS < attack.endS) epoch = attack.alter(epoch, uptimeS);
  }
  return epoch === record.epoch ? record : { ...record, epoch, gnssTimeMs: epoch?.fix ? record.gnssTimeMs : null };
}

/** Attacks a finished flight, real or simulated: the vehicle does not react. */
export function* injectFlight(records: Iterable<InputRecord>, ...attacks: FlightAttack[]): Generator<InputRecord> {
  for (const record of records) yield attackRecord(record, attacks);
}
