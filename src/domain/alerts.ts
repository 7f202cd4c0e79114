import type { Alert, MaintenanceWindow, Vote } from './records.ts';
import { formatTime, isDated } from './time.ts';
import { causeName, forges, isAttack } from './votes.ts';

/** Detections and false alarms are both counted in these. */
export function isAlarm({ state, severity, cause }: Pick<Alert, 'state' | 'severity' | 'cause'>): boolean {
  return state === 'firing' && (severity === 'critical' || (severity === 'warning' && isAttack(cause)));
}

/** The least gravity of an alarm. */
export const alarmGravity = 2;

/** Orders firing lines from 0, a notice. Among alarms of one severity, false signals are the graver. */
export function gravityOf({ severity, cause }: Pick<Alert, 'severity' | 'cause'>): number {
  if (!isAlarm({ state: 'firing', severity, cause })) return Number(severity !== 'info');
  return alarmGravity + 2 * Number(severity === 'critical') + Number(forges(cause));
}

/** The lines of version 0.1.0 have only their record's clocks. */
export function utcOfLine({
  utcMs,
  receivedAtMs,
  gnssTimeMs,
}: Pick<Alert, 'utcMs' | 'receivedAtMs' | 'gnssTimeMs'>): number | null {
  return utcMs ?? receivedAtMs ?? (isDated(gnssTimeMs) ? gnssTimeMs : null);
}

function evidenceJson(vote: Vote): Record<string, unknown> {
  const { detector, check, aspect, statistic, threshold, unit, weight, finding, error, peakError } = vote;
  return {
    detector,
    check,
    aspect,
    statistic,
    threshold,
    unit,
    weight,
    cause: causeName(vote.cause),
    finding,
    error,
    peakError,
  };
}

function windowJson({ fromMs, toMs, by, reason }: MaintenanceWindow): Record<string, unknown> {
  return { from: formatTime(fromMs), to: formatTime(toMs), by, reason };
}

/** An alert line as every JSON output writes it. */
export function alertJson(alert: Alert): Record<string, unknown> {
  return {
    id: alert.id,
    revision: alert.revision,
    state: alert.state,
    severity: alert.severity,
    cause: causeName(alert.cause),
    affects: alert.affects,
    devices: alert.devices,
    utc: formatTime(utcOfLine(alert)),
    gnssTime: formatTime(alert.gnssTimeMs),
    uptimeS: alert.uptimeS,
    receivedAt: formatTime(alert.receivedAtMs),
    sinceOnsetS: Math.round((alert.timeS - alert.onsetS) * 1000) / 1000,
    scope: alert.scope,
    site: alert.site,
    // Lines in saved state may be older than this field.
    sites: alert.sites ?? [],
    labels: alert.labels,
    area: alert.area,
    position: alert.position
      ? { latitudeDeg: alert.position.latitudeDeg, longitudeDeg: alert.position.longitudeDeg }
      : null,
    summary: alert.summary,
    timeErrorS: alert.timeErrorS,
    peakTimeErrorS: alert.peakTimeErrorS,
    positionErrorM: alert.positionErrorM,
    peakPositionErrorM: alert.peakPositionErrorM,
    evidence: alert.evidence.map(evidenceJson),
    missingDetectors: alert.missingDetectors,
    accepted: alert.accepted ?? null,
    maintenance: alert.maintenance ? windowJson(alert.maintenance) : null,
    movedM: alert.movedM ?? null,
  };
}
