import { isAlarm } from '../domain/alerts.ts';
import { instantOf } from '../domain/event-time.ts';
import { describeTime } from '../fusion/time-wording.ts';
import { type AlertTracker, type Case, wasAlarm } from '../sinks/alert-tracker.ts';
import { type Fleet, type Member, wholeStatusOf } from '../sinks/fleet.ts';
import { skyOf } from '../sinks/snapshots.ts';
import { caseNow, offsetOf, placeOfStatus } from './figures.ts';
import { belongingOf } from './search.ts';
import type { CaseView, DeviceRow, DeviceView, FleetView } from './views.ts';
import { titled } from './wording.ts';

const maxOpen = 100;
/** They share one card. */
const maxSilences = 500;
const maxEndedAlarms = 20;
const maxEndedOthers = 5;
const byName = new Intl.Collator('en', { numeric: true }).compare;

/** Comparing names is slow, so their order is kept from one refresh to the next. */
const orders = new WeakMap<Fleet, string[]>();

function inOrderOfName(fleet: Fleet): Member[] {
  const { members } = fleet;
  let names = (orders.get(fleet) ?? []).filter((name) => members.has(name));
  if (names.length < members.size) names = [...new Set([...names, ...members.keys()])].sort(byName);
  orders.set(fleet, names);
  return names.map((name) => members.get(name) as Member);
}

function urgencyOf({ latest }: Case): number {
  if (latest.severity === 'info') return 0;
  return (
    1 + 4 * Number(isAlarm(latest)) + 2 * Number(latest.scope !== 'device') + Number(latest.severity === 'critical')
  );
}

function viewOf(fleet: Fleet, open: Case): CaseView {
  const member = open.latest.scope === 'device' ? fleet.members.get(open.latest.devices[0]) : undefined;
  return member ? caseNow(open, wholeStatusOf(member), fleet.isStale(member) ? fleet.ageS(member) : null) : open;
}

function casesOf(
  fleet: Fleet,
  tracker: AlertTracker,
  wanted: (each: Case) => boolean,
): Pick<FleetView, 'cases' | 'unlistedCases'> {
  const open = [...tracker.open.values()]
    .filter(wanted)
    .sort((one, other) => urgencyOf(other) - urgencyOf(one) || (other.onsetAtMs ?? 0) - (one.onsetAtMs ?? 0));
  const ended = [...tracker.resolved.values()].filter(wanted).reverse();
  const isSilence = ({ latest }: Case): boolean => latest.cause === 'silent';
  const listed = [
    ...open.filter((each) => !isSilence(each)).slice(0, maxOpen),
    ...open.filter(isSilence).slice(0, maxSilences),
  ];
  return {
    cases: [
      ...listed.map((each) => viewOf(fleet, each)),
      ...ended.filter(wasAlarm).slice(0, maxEndedAlarms),
      ...ended.filter((each) => !wasAlarm(each)).slice(0, maxEndedOthers),
    ],
    unlistedCases: open.length - listed.length,
  };
}

function rowOf(fleet: Fleet, member: Member): DeviceRow {
  const { device, kind, site, alert } = member.status;
  return {
    device,
    kind,
    site: site.name,
    trust: fleet.trustOf(member),
    alert: alert && { cause: alert.cause, severity: alert.severity },
    stale: fleet.isStale(member),
    at: placeOfStatus(member.status),
  };
}

/** `query` has the search in `q`, and in `incident` the one whose members' alerts are wanted. */
export function fleetView(
  fleet: Fleet,
  tracker: AlertTracker,
  query: URLSearchParams,
): Omit<FleetView, 'warnings' | 'map'> {
  const devices = inOrderOfName(fleet)
    .map((member) => ({ row: rowOf(fleet, member), trouble: fleet.troubleOf(member) }))
    .sort((one, other) => other.trouble - one.trouble)
    .map(({ row }) => row);
  // A member with another cause, such as spoofing under the cover of jamming, is news of its own.
  const joined = new Set(
    [...tracker.open.values()].flatMap(({ latest: { scope, cause, devices } }) =>
      scope === 'device' ? [] : devices.map((device) => `${cause} ${device}`),
    ),
  );
  const id = query.get('incident') ?? '';
  const incident = tracker.open.get(id) ?? tracker.resolved.get(id) ?? null;
  const belongs = belongingOf(query.get('q') ?? '', incident);
  function wanted(each: Case): boolean {
    const { scope, state, cause, devices } = each.latest;
    return !(scope === 'device' && state === 'firing' && joined.has(`${cause} ${devices[0]}`)) && belongs(each);
  }
  return { nowMs: Date.now(), devices, incident, ...casesOf(fleet, tracker, wanted) };
}

export function deviceView(fleet: Fleet, tracker: AlertTracker, member: Member): DeviceView {
  const { lastSky, spectra, usualSpectra } = member;
  const status = wholeStatusOf(member);
  const { alert, site, timeS } = status;
  const [stale, ageS, history] = [fleet.isStale(member), fleet.ageS(member), member.history.view()];
  const { clock } = instantOf(status);
  // The plots of a live feed go on to now.
  if (stale && clock === 'arrival' && timeS + ageS > history.endS) {
    history.gaps = [...history.gaps, [history.endS, timeS + ageS]];
    history.endS = timeS + ageS;
  }
  const onsetS = alert === null || alert.severity === 'info' || alert.cause === 'silent' ? null : alert.onsetS;
  const usual = onsetS === null ? null : (usualSpectra.findLast((each) => each.timeS < onsetS) ?? null);
  return {
    nowMs: Date.now(),
    status,
    trust: fleet.trustOf(member),
    stale,
    ageS,
    axis: { clock, offsets: [[0, offsetOf(status)]] },
    history,
    timeToleranceS: status.time ? site.timeToleranceS : null,
    timeBound: status.time && (stale ? 'nothing bounds its time while no data comes' : describeTime(status.time, site)),
    onsetS,
    skies: titled({ Sky: lastSky ?? skyOf(timeS, status.epoch) }),
    spectra: titled({ before: usual, latest: spectra }),
    cases: casesOf(fleet, tracker, ({ latest }) => latest.devices.includes(status.device)).cases,
  };
}
