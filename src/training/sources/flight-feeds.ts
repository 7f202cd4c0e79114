// The poorer feeds that the same flight gives over other links.
import { type LatLon, moved, noOffset, offsetFrom, plus } from '../../domain/geodesy.ts';
import type { Random } from '../../domain/random.ts';
import { type Fix, type InputRecord, newEpoch, newFix } from '../../domain/records.ts';
import { smoothing } from '../../domain/statistics.ts';
import { Wander } from '../../simulation/receiver/wander.ts';

const usualFixS = 0.2;

function withFixes(records: InputRecord[], change: (fix: Fix, uptimeS: number) => Partial<Fix>): InputRecord[] {
  return records.map((record) => {
    const fix = record.epoch?.fix;
    return fix
      ? {
          ...record,
          epoch: newEpoch({ ...record.epoch, fix: newFix({ ...fix, ...change(fix, record.uptimeS ?? 0) }) }),
        }
      : record;
  });
}

/** An autopilot reports the position of its own filter, which follows the velocity and has little noise. */
function withFilteredPosition(records: InputRecord[], random: Random): InputRecord[] {
  const followS = random.uniform(2, 10);
  let last: { place: LatLon; fix: Fix; atS: number } | null = null;
  return withFixes(records, (fix, atS) => {
    let place: LatLon = fix;
    if (last !== null && atS - last.atS < 1 && fix.velNorthMps !== null) {
      const stepS = atS - last.atS;
      const wayM = (key: 'velNorthMps' | 'velEastMps'): number =>
        (stepS * ((fix[key] ?? 0) + (last?.fix[key] ?? 0))) / 2;
      const reckoned = moved(last.place, wayM('velNorthMps'), wayM('velEastMps'));
      const { northM, eastM } = plus(noOffset, offsetFrom(reckoned, fix), smoothing(stepS, followS));
      place = moved(reckoned, northM, eastM);
    }
    last = { place, fix, atS };
    return { latitudeDeg: place.latitudeDeg, longitudeDeg: place.longitudeDeg };
  });
}

/** Many feeds carry no velocity, and stamp their fixes late by a varying time. */
function withoutVelocity(records: InputRecord[], random: Random): InputRecord[] {
  const jitterS = random.uniform(0, 0.03);
  return withFixes(records, (fix) => {
    const lateS = random.normal(0, jitterS);
    const place = moved(fix, lateS * (fix.velNorthMps ?? 0), lateS * (fix.velEastMps ?? 0));
    return { ...place, velNorthMps: null, velEastMps: null, velDownMps: null };
  });
}

/** Cheap receivers and barometers disagree by metres all flight long, which must not pass for the sign of a glitch. */
function withRestlessHeight(records: InputRecord[], random: Random): InputRecord[] {
  const errorM = new Wander(random, random.uniform(0.3, 3), random.uniform(20, 100), 1);
  return withFixes(records, ({ altitudeM }) => ({ altitudeM: altitudeM && altitudeM + errorM.next() }));
}

/** An old receiver beside noisy electronics errs in velocity for seconds on end, and its position follows in part. */
export function withRestlessFix(records: InputRecord[], random: Random): InputRecord[] {
  const [deviationMps, memoryFixes, followed] = [
    random.uniform(0.25, 0.8),
    random.uniform(5, 40),
    random.uniform(0.3, 1),
  ];
  const [north, east, spell] = [deviationMps, deviationMps, 0.4].map(
    (size, index) => new Wander(random, size, index < 2 ? memoryFixes : 100, 1),
  );
  let [northM, eastM] = [0, 0];
  return withFixes(records, (fix) => {
    const factor = Math.exp(spell.next());
    const [northMps, eastMps] = [factor * north.next(), factor * east.next()];
    [northM, eastM] = [0.99 * northM + followed * usualFixS * northMps, 0.99 * eastM + followed * usualFixS * eastMps];
    const { velNorthMps, velEastMps } = fix;
    if (velNorthMps === null || velEastMps === null) return {};
    return { ...moved(fix, northM, eastM), velNorthMps: velNorthMps + northMps, velEastMps: velEastMps + eastMps };
  });
}

/** A telemetry radio carries the attitude a few times a second, and no IMU that could be integrated. */
function overSlowLink(records: InputRecord[], random: Random): InputRecord[] {
  const intervalS = 0.95 / random.pick([4, 5, 5, 10]);
  let sentAtS = Number.NEGATIVE_INFINITY;
  return records.flatMap((record) => {
    const { sample, epoch, uptimeS } = record;
    if (sample === null) return record;
    const due = sample.attitude !== null && Math.abs((uptimeS ?? 0) - sentAtS) >= intervalS;
    if (due) sentAtS = uptimeS ?? 0;
    if (!due && epoch === null && (sample.armed ?? sample.airborne ?? sample.airframe ?? sample.baroAltitudeM) === null)
      return [];
    return { ...record, sample: { ...sample, gyroRadps: null, ...(due ? {} : { accelMps2: null, attitude: null }) } };
  });
}

/** `hovers` says that it is a multirotor, which can be followed by its attitude alone. */
export function drawFeed(records: InputRecord[], hovers: boolean, random: Random): InputRecord[] {
  const slow = hovers && random.uniform() < 0.55;
  let fed = slow ? overSlowLink(records, random) : records;
  if (random.uniform() < (slow ? 0.7 : 0.2))
    fed = withoutVelocity(random.chance(0.6) ? withFilteredPosition(fed, random) : fed, random);
  else if (random.uniform() < 0.3) fed = withRestlessFix(fed, random);
  return random.uniform() < 0.5 ? withRestlessHeight(fed, random) : fed;
}
