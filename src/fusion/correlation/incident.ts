import type { LatLon } from '../../domain/geodesy.ts';
import {
  type Alert,
  type Aspect,
  type Cause,
  newAlert,
  newPosition,
  newVote,
  type Status,
  type Vote,
} from '../../domain/records.ts';
import { causeName } from '../../domain/votes.ts';
import { alertId } from '../alert-id.ts';
import { extentOf, type Group } from './grouping.ts';

export interface Incident {
  line: Alert;
  /** Every device that it has touched, and where that was. */
  members: Map<string, LatLon | null>;
}

export type LineClocks = Pick<Status, 'gnssTimeMs' | 'uptimeS' | 'receivedAtMs' | 'timeS' | 'utcMs'>;

const aspects: readonly Aspect[] = ['position', 'time', 'signal'];
const maxNamedSites = 5;

export function clocksOf({ gnssTimeMs, uptimeS, receivedAtMs, timeS, utcMs = null }: LineClocks): LineClocks {
  return { gnssTimeMs, uptimeS, receivedAtMs, timeS, utcMs };
}

function causeOf({ members, sharing }: Group): Cause {
  if (sharing > 0) return 'spoofing';
  const counts = new Map<Cause, number>();
  for (const { alarm } of members) if (alarm) counts.set(alarm.cause, (counts.get(alarm.cause) ?? 0) + 1);
  return [...counts].reduce((most, entry) => (entry[1] > most[1] ? entry : most))[0];
}

function evidenceOf(group: Group, cause: Cause, aspect: Aspect, minDevices: number): Vote[] {
  const common = { detector: 'correlate', unit: 'devices', cause };
  const alarmed = group.members.filter(({ alarm }) => alarm !== null).length;
  const where =
    group.scope === 'area'
      ? 'in one area, which points to one source'
      : 'at distant sites, which points to the satellites';
  return [
    newVote({
      ...common,
      check: 'same-position',
      aspect: 'position',
      statistic: group.sharing,
      threshold: 2,
      weight: 'decisive',
      finding: `${group.sharing} that are known to be apart report the same position`,
    }),
    newVote({
      ...common,
      check: group.scope,
      aspect,
      statistic: alarmed,
      threshold: minDevices,
      weight: 'sufficient',
      finding: `they were alarmed together ${where}`,
    }),
  ].filter((vote) => vote.statistic >= vote.threshold);
}

function sharedLabels([first, ...others]: Record<string, string>[]): Record<string, string> {
  return Object.fromEntries(
    Object.entries(first).filter(([name, value]) => others.every((labels) => labels[name] === value)),
  );
}

function summarize({ scope, cause, devices, area, sites, evidence }: Alert): string {
  const circle =
    area &&
    `within ${(area.radiusM / 1000).toFixed(1)} km of ${area.latitudeDeg.toFixed(4)}, ${area.longitudeDeg.toFixed(4)}`;
  const headline = scope === 'area' ? `Area ${causeName(cause)}` : `Constellation ${causeName(cause)}`;
  const others = sites.length > maxNamedSites ? ` and ${sites.length - maxNamedSites} more sites` : '';
  const named = sites.length > 0 ? ` at ${sites.slice(0, maxNamedSites).join(', ')}${others}` : '';
  return `${headline} on ${devices.length} devices${named}${circle ? ` ${circle}` : ''}: ${evidence[0].finding}.`;
}

/** Opens an incident for the group, or extends `open`. Null when that would say nothing new. */
export function incidentOf(
  group: Group,
  open: Incident | undefined,
  clocks: LineClocks,
  minDevices: number,
): Incident | null {
  const members = new Map(open?.members);
  for (const { device, home } of group.members) members.set(device, members.get(device) ?? home);
  const alarms = group.members.flatMap(({ alarm }) => alarm ?? []);
  const cause = causeOf(group);
  const severity = group.sharing > 0 || alarms.some((alarm) => alarm.severity === 'critical') ? 'critical' : 'warning';
  if (open?.members.size === members.size && open.line.cause === cause && open.line.severity === severity) return null;

  const affects = aspects.filter(
    (aspect) => (aspect === 'position' && group.sharing > 0) || alarms.some((alarm) => alarm.affects.includes(aspect)),
  );
  const devices = [...members.keys()].sort();
  const sites = new Set(group.members.map(({ site }) => site));
  if (open) sites.add(open.line.site);
  const kinds = new Set([...group.members, ...(open ? [open.line] : [])].map(({ kind }) => kind ?? null));
  const line = newAlert({
    ...clocks,
    id:
      open?.line.id ??
      alertId(group.scope, clocks.timeS, clocks.receivedAtMs, devices.join(), alarms.map(({ id }) => id).join()),
    revision: open ? open.line.revision + 1 : 0,
    state: 'firing',
    severity,
    cause,
    affects,
    devices,
    kind: kinds.size === 1 ? [...kinds][0] : null,
    scope: group.scope,
    site: sites.size === 1 ? group.members[0].site : null,
    sites: [...new Set([...sites, ...(open?.line.sites ?? [])])].filter((site) => site !== null).sort(),
    labels: sharedLabels([...group.members, ...(open ? [open.line] : [])].map(({ labels }) => labels ?? {})),
    area: group.scope === 'area' ? extentOf([...members.values()].flatMap((home) => home ?? [])) : null,
    onsetS: clocks.timeS - group.members.reduce((longest, { lastedS }) => Math.max(longest, lastedS), 0),
    summary: '',
    evidence: evidenceOf(group, cause, affects[0] ?? 'signal', minDevices),
  });
  line.position = line.area && newPosition(line.area);
  line.summary = summarize(line);
  return { line, members };
}

export function closingLine({ line }: Incident, clocks: LineClocks, reason: string): Alert {
  // The two lines may stand on the timelines of different devices.
  const sinceLineS =
    clocks.receivedAtMs !== null && line.receivedAtMs !== null
      ? (clocks.receivedAtMs - line.receivedAtMs) / 1000
      : clocks.timeS - line.timeS;
  return {
    ...line,
    ...clocks,
    revision: line.revision + 1,
    state: 'resolved',
    onsetS: clocks.timeS - (line.timeS - line.onsetS) - Math.max(0, sinceLineS),
    summary: `The ${line.scope} ${causeName(line.cause)} on ${line.devices.length} devices ended: ${reason}.`,
  };
}
