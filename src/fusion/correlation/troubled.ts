import { isAlarm } from '../../domain/alerts.ts';
import { distanceM, type LatLon } from '../../domain/geodesy.ts';
import { type Alert, type DeviceKind, newEpoch, type Status } from '../../domain/records.ts';

/** A device that is alarmed, or that reports a position far from where it is known to be. */
export interface Troubled {
  device: string;
  site: string | null;
  /** Absent in state from version 0.1.0, until the device's next status. */
  labels?: Record<string, string>;
  kind?: DeviceKind;
  alarm: Pick<Alert, 'id' | 'cause' | 'severity' | 'affects'> | null;
  /** Surveyed, or else last trusted. */
  home: LatLon | null;
  /** What it reports, when that is far from `home`. */
  displacedTo: LatLon | null;
  lastedS: number;
  /** On the arrival clock where there is one, which all devices share. */
  onsetS: number;
}

/** Far beyond the error of any fix. */
export const apartM = 200;
/** Receivers that one spoofer has captured, reporting up to a status period apart. */
export const samePositionM = 50;

export function troubleOf({ device, kind, site, alert, epoch, trustedPosition, timeS }: Status): Troubled | null {
  if (alert?.cause === 'maintenance') return null;
  const alarm = alert !== null && isAlarm(alert) ? alert : null;
  // An old trusted position says where a device was, not where it is, unless its present one is under alarm.
  if (alarm === null && site.surveyed === null) return null;
  const home = site.surveyed ?? trustedPosition;
  const fix = epoch?.fix;
  const displacedTo = home && fix && distanceM(home, fix) >= apartM ? fix : null;
  if (alarm === null && displacedTo === null) return null;
  const arrivalOffsetS = alarm === null || alarm.receivedAtMs === null ? 0 : alarm.receivedAtMs / 1000 - alarm.timeS;
  return {
    device,
    kind,
    site: site.name,
    labels: site.labels,
    alarm: alarm && { id: alarm.id, cause: alarm.cause, severity: alarm.severity, affects: alarm.affects },
    home,
    displacedTo,
    lastedS: alarm ? timeS - alarm.onsetS : 0,
    onsetS: (alarm?.onsetS ?? timeS) + arrivalOffsetS,
  };
}

/** Of a batch's statuses, those that can matter to correlation, cut down to what it reads. */
export function sightingsOf(statuses: Status[], lines: Alert[]): Status[] {
  const changed = new Set(lines.map((line) => line.devices[0]));
  return statuses
    .filter(
      ({ device, alert, site, navigation }) =>
        (alert !== null && isAlarm(alert)) || site.surveyed !== null || navigation.length > 0 || changed.has(device),
    )
    .map((status) => ({
      ...status,
      alert: status.alert && { ...status.alert, summary: '', evidence: [] },
      votes: [],
      segment: null,
      endedSegment: null,
      epoch: status.epoch && newEpoch({ fix: status.epoch.fix }),
    }));
}

export type StatusClocks = Pick<Status, 'timeS' | 'receivedAtMs'>;

/** A worker that has lost its partition can still write a status that a newer one has replaced. */
export function isOutdated(status: StatusClocks, latest: StatusClocks | undefined): boolean {
  return (
    latest !== undefined && status.timeS < latest.timeS && (status.receivedAtMs ?? 0) <= (latest.receivedAtMs ?? 0)
  );
}
