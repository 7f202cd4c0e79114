import { isAlarm } from '../domain/alerts.ts';
import { describeTime } from '../fusion/time-wording.ts';
import type { AlertBook, Case } from '../sinks/alert-book.ts';
import type { Fleet, Member } from '../sinks/fleet.ts';
import type { DeviceRow, DeviceView, FleetView } from './views.ts';

const maxCases = 100;
const byName = new Intl.Collator('en', { numeric: true }).compare;
const toMetre = (angleDeg: number): number => Math.round(angleDeg * 1e5) / 1e5;

function urgencyOf({ latest }: Case): number {
  if (latest.severity === 'info') return 0;
  return (
    1 + 4 * Number(isAlarm(latest)) + 2 * Number(latest.scope !== 'device') + Number(latest.severity === 'critical')
  );
}

function casesOf(book: AlertBook): Case[] {
  const open = [...book.open.values()].sort(
    (one, other) => urgencyOf(other) - urgencyOf(one) || (other.onsetAtMs ?? 0) - (one.onsetAtMs ?? 0),
  );
  return [...open, ...[...book.resolved.values()].reverse()];
}

function rowOf(fleet: Fleet, member: Member): DeviceRow {
  const { device, kind, site, alert, trustedPosition } = member.status;
  const position = site.surveyed ?? trustedPosition;
  return {
    device,
    kind,
    site: site.name,
    trust: fleet.trustOf(member),
    alert: alert && { cause: alert.cause, severity: alert.severity },
    stale: fleet.isStale(member),
    at: position && [toMetre(position.latitudeDeg), toMetre(position.longitudeDeg)],
  };
}

export function fleetView(fleet: Fleet, book: AlertBook, warnings: string[]): FleetView {
  const devices = [...fleet.members.values()]
    .map((member) => ({ row: rowOf(fleet, member), trouble: fleet.troubleOf(member) }))
    .sort((one, other) => other.trouble - one.trouble || byName(one.row.device, other.row.device))
    .map(({ row }) => row);
  // A member with another cause, such as spoofing under the cover of jamming, is news of its own.
  const joined = new Set(
    [...book.open.values()].flatMap(({ latest: { scope, cause, devices } }) =>
      scope === 'device' ? [] : devices.map((device) => `${cause} ${device}`),
    ),
  );
  const cases = casesOf(book).filter(
    ({ latest }) => latest.scope !== 'device' || !joined.has(`${latest.cause} ${latest.devices[0]}`),
  );
  const unlistedCases = cases.slice(maxCases).filter(({ latest }) => latest.state === 'firing').length;
  return { nowMs: Date.now(), warnings, devices, cases: cases.slice(0, maxCases), unlistedCases };
}

export function deviceView(fleet: Fleet, book: AlertBook, member: Member): DeviceView {
  const { status, history } = member;
  return {
    nowMs: Date.now(),
    status,
    trust: fleet.trustOf(member),
    stale: fleet.isStale(member),
    ageS: fleet.ageS(member),
    timeBound: status.time ? describeTime(fleet.timeOf(member), status.site) : null,
    history: history.view(),
    cases: casesOf(book)
      .filter(({ latest }) => latest.devices.includes(status.device))
      .slice(0, maxCases),
  };
}
