import { type Ecef, fromEcef, radPerDeg } from '../../domain/geodesy.ts';
import type { Fix } from '../../domain/records.ts';
import type { FixDraft } from './draft.ts';

/** Receivers leave the course out when they all but stand still. */
const standingMps = 0.3;

export function setGroundVelocity(fix: Fix, speedMps: number | null, courseDeg: number | null): void {
  if (speedMps === null || (courseDeg === null && speedMps > standingMps)) return;
  fix.velNorthMps = courseDeg === null ? 0 : speedMps * Math.cos(courseDeg * radPerDeg);
  fix.velEastMps = courseDeg === null ? 0 : speedMps * Math.sin(courseDeg * radPerDeg);
}

/** Gives way to a message that has latitude and longitude. */
export function setEcefPosition(draft: FixDraft, position: Ecef): void {
  if (!Number.isNaN(draft.fix.latitudeDeg) || position.every((metres) => metres === 0)) return;
  const { latitudeDeg, longitudeDeg, altitudeM } = fromEcef(position);
  draft.fix.latitudeDeg = latitudeDeg;
  draft.fix.longitudeDeg = longitudeDeg;
  draft.ellipsoidalHeightM = altitudeM;
}

/** Needs the position first, and gives way to a message that has north, east and down. */
export function setEcefVelocity({ fix }: FixDraft, [xMps, yMps, zMps]: Ecef): void {
  if (Number.isNaN(fix.latitudeDeg) || fix.velDownMps !== null) return;
  const latitudeRad = fix.latitudeDeg * radPerDeg;
  const longitudeRad = fix.longitudeDeg * radPerDeg;
  const outwardMps = xMps * Math.cos(longitudeRad) + yMps * Math.sin(longitudeRad);
  fix.velNorthMps = zMps * Math.cos(latitudeRad) - outwardMps * Math.sin(latitudeRad);
  fix.velEastMps = yMps * Math.cos(longitudeRad) - xMps * Math.sin(longitudeRad);
  fix.velDownMps = -zMps * Math.sin(latitudeRad) - outwardMps * Math.cos(latitudeRad);
}

/** What receivers write for a dilution that they do not compute: without a fix, or in time mode. */
export const noDilution = 99;

/** Tells time mode in NMEA, where the surveyed position is sent as an ordinary fix. */
export class TimeMode {
  /** The receiver says that it has finished its survey. */
  surveyed = false;
  #last: Fix | null = null;

  holds(fix: Fix): boolean {
    const last = this.#last;
    this.#last = fix;
    if (!this.surveyed && (fix.hdop ?? 0) < noDilution) return false;
    return fix.latitudeDeg === last?.latitudeDeg && fix.longitudeDeg === last.longitudeDeg;
  }
}
