// What an auditor asks about a period.
import { utcOfLine } from '../domain/alerts.ts';
import type { Alert, Aspect, Note } from '../domain/records.ts';
import { formatTime, isDated } from '../domain/time.ts';
import { causeName } from '../domain/votes.ts';
import { csvOf, type Value } from '../export/text.ts';
import { aspects } from '../sinks/fleet.ts';
import type { Database } from '../store/database.ts';
import { alertsOf, linesOf } from './lines.ts';
import type { Query } from './query.ts';
import { trustOf, worstTimeErrorsOf } from './trust.ts';
import type { DeviceTrust, PastAlert } from './views.ts';

export const shareNames = ['trusted', 'untrusted', 'unchecked'] as const;
export type Percentages = Record<(typeof shareNames)[number], number>;

export interface Standing {
  record: 'fleet' | 'site' | 'device';
  site: string | null;
  device: string | null;
  devices: number;
  percent: Record<Aspect, Percentages>;
  worstTimeErrorS: number | null;
  incidents: number;
}

/** An `accept`, or a maintenance window. */
export interface ReportedNote extends Note {
  record: 'accepted' | 'maintenance';
  line: Alert;
  fromMs: number | null;
  /** When a window ended, or null while it lasts. */
  toMs: number | null;
  /** The cause of the alert that an `accept` closed. */
  cause: string | null;
}

export interface PeriodReport {
  query: Query;
  fromMs: number | null;
  toMs: number | null;
  /** The fleet, its sites and its devices. */
  standings: Standing[];
  /** Oldest first. */
  incidents: PastAlert[];
  notes: ReportedNote[];
}

/** One second of a year's trouble must not round to none. */
const percentOf = (part: number, whole: number): number => (whole > 0 ? Number(((100 * part) / whole).toFixed(6)) : 0);

export function percentagesOf(members: DeviceTrust[], aspect: Aspect): Percentages {
  let [trusted, untrusted, unchecked] = [0, 0, 0];
  for (const { seconds } of members) {
    trusted += seconds[aspect].trusted;
    untrusted += seconds[aspect].untrusted + seconds[aspect].suspect;
    unchecked += seconds[aspect].unchecked;
  }
  const whole = trusted + untrusted + unchecked;
  return {
    trusted: percentOf(trusted, whole),
    untrusted: percentOf(untrusted, whole),
    unchecked: percentOf(unchecked, whole),
  };
}

function notesOf(database: Database, query: Query, alerts: PastAlert[]): ReportedNote[] {
  const notes: ReportedNote[] = [];
  for (const { latest: line, onsetAtMs, endAtMs } of alerts) {
    if (line.cause !== 'maintenance' || line.maintenance === null) continue;
    const { by, reason } = line.maintenance;
    notes.push({ record: 'maintenance', line, fromMs: onsetAtMs, toMs: endAtMs, cause: null, by, reason });
  }
  for (const lines of linesOf(database, query)) {
    for (const line of lines) {
      if (line.accepted === null) continue;
      const cause = line.cause === 'maintenance' ? null : causeName(line.cause);
      notes.push({ record: 'accepted', line, fromMs: utcOfLine(line), toMs: null, cause, ...line.accepted });
    }
  }
  return notes.sort((one, other) => (one.fromMs ?? 0) - (other.fromMs ?? 0));
}

/** A cause picks the incidents. The shares are of all time, or they would not add up. */
export function reportOf(database: Database, query: Query): PeriodReport {
  const whole = { ...query, cause: undefined, limit: 0 };
  const { fromMs, toMs, devices } = trustOf(database, whole);
  const unpaged = { ...query, limit: undefined, offset: undefined };
  const alerts = alertsOf(database, unpaged).alerts.reverse();
  const incidents = alerts.filter(({ worst }) => worst.severity !== 'info');
  const worstErrorsS = worstTimeErrorsOf(database, whole);
  const counts = new Map<string, number>();
  for (const { latest, onsetAtMs, endAtMs } of incidents) {
    if (latest.scope !== 'device') continue;
    const [device] = latest.devices;
    counts.set(device, (counts.get(device) ?? 0) + 1);
    // A peak between two statuses is only in the alert.
    const within =
      !((onsetAtMs ?? 0) < (query.fromMs ?? 0)) && endAtMs !== null && !(endAtMs > (query.toMs ?? endAtMs));
    if (within && latest.peakTimeErrorS !== null)
      worstErrorsS.set(device, Math.max(latest.peakTimeErrorS, worstErrorsS.get(device) ?? 0));
  }

  function standingOf(record: Standing['record'], members: DeviceTrust[]): Standing {
    const errorsS = members.flatMap(({ device }) => worstErrorsS.get(device) ?? []);
    return {
      record,
      site: record === 'fleet' ? null : members[0].site,
      device: record === 'device' ? members[0].device : null,
      devices: members.length,
      percent: Object.fromEntries(
        aspects.map((aspect) => [aspect, percentagesOf(members, aspect)]),
      ) as Standing['percent'],
      worstTimeErrorS: errorsS.length > 0 ? errorsS.reduce((one, other) => Math.max(one, other)) : null,
      incidents: members.reduce((sum, { device }) => sum + (counts.get(device) ?? 0), 0),
    };
  }
  const sites = new Map<string, DeviceTrust[]>();
  for (const row of devices) if (row.site !== null) sites.set(row.site, [...(sites.get(row.site) ?? []), row]);
  const standings = [
    ...(devices.length > 0 ? [standingOf('fleet', devices)] : []),
    ...[...sites.keys()].sort().map((site) => standingOf('site', sites.get(site) as DeviceTrust[])),
    ...devices.map((row) => standingOf('device', [row])),
  ];
  return { query, fromMs, toMs, standings, incidents, notes: notesOf(database, unpaged, alerts) };
}

const dateOf = (utcMs: number | null): string | null => (isDated(utcMs) ? formatTime(utcMs) : null);

const columns = [
  ...['record', 'site', 'device', 'from', 'to'],
  ...aspects.flatMap((aspect) => shareNames.map((share) => `${aspect}_${share}_percent`)),
  ...['worst_time_error_s', 'incidents', 'id', 'cause', 'severity', 'worst_position_error_m', 'latitude_deg'],
  ...['longitude_deg', 'by', 'reason', 'summary'],
];

function incidentRow(incident: PastAlert): Record<string, Value> {
  const { worst, latest, onsetAtMs, endAtMs } = incident;
  return {
    record: 'incident',
    site: latest.site ?? latest.sites.join(', '),
    device: latest.devices.join(', '),
    from: dateOf(onsetAtMs),
    to: dateOf(endAtMs),
    worst_time_error_s: latest.peakTimeErrorS,
    id: latest.id,
    cause: causeName(worst.cause),
    severity: worst.severity,
    worst_position_error_m: latest.peakPositionErrorM,
    latitude_deg: worst.position?.latitudeDeg ?? null,
    longitude_deg: worst.position?.longitudeDeg ?? null,
    ...latest.accepted,
    summary: worst.summary,
  };
}

function noteRow({ record, line, fromMs, toMs, cause, by, reason }: ReportedNote): Record<string, Value> {
  const { site, devices, id, summary } = line;
  return {
    record,
    site,
    device: devices[0],
    from: dateOf(fromMs),
    to: dateOf(toMs),
    id,
    cause,
    by,
    reason,
    summary,
  };
}

/** One table, whose first column says what a row is. */
export function reportCsv({ fromMs, toMs, standings, incidents, notes }: PeriodReport): string {
  const rows = standings.map(({ record, site, device, percent, worstTimeErrorS, incidents }) => ({
    record,
    site,
    device,
    from: formatTime(fromMs),
    to: formatTime(toMs),
    ...Object.fromEntries(
      aspects.flatMap((aspect) => shareNames.map((share) => [`${aspect}_${share}_percent`, percent[aspect][share]])),
    ),
    worst_time_error_s: worstTimeErrorS,
    incidents,
  }));
  return csvOf(columns, [...rows, ...incidents.map(incidentRow), ...notes.map(noteRow)]);
}
