// A satellite tells everyone the same, and no transmitter on the ground reaches several distant sites.
import { distanceM, type LatLon } from '../domain/geodesy.ts';
import { type InputRecord, type Navigation, newInputRecord, type Status } from '../domain/records.ts';
import { leapSecondsAt } from '../domain/time.ts';
import { disagreementM } from '../navigation/orbit.ts';
import { type DeviceSet, exclude, holds, include, newDeviceSet } from './device-set.ts';
import { subjectOf } from './navigation-news.ts';

/** One version of what a satellite broadcast. */
interface Version {
  navigation: Navigation;
  /** Places far from each other where it was received; no more than it takes to confirm it. */
  homes: LatLon[];
  /** The devices for which it is the latest. */
  devices: DeviceSet;
  /** A count of leap seconds that the built-in table has for that time. */
  tabled: boolean;
  /** How many such contradictions make an alarm; null if there is none. */
  needs: number | null;
}

export interface Consensus {
  /** By subject, oldest first. */
  versions: Map<string, Version[]>;
  /** Each device's number in the sets. */
  numbers: Map<string, number>;
  /** Those of retired devices. */
  free: number[];
}

export function startConsensus(): Consensus {
  return { versions: new Map(), numbers: new Map(), free: [] };
}

interface Rules {
  minDevices: number;
  distantM: number;
}

/** Galileo's two messages, and the rounding of formats, differ by a few metres. */
const sameIssueM = 30;
const otherIssueM = 200;
const comparableS = 3600;
/** A single satellite's clock may jump, and the first to hear the correction is alone with it. */
const otherIssuesNeeded = 3;
const mostSubjects = 128;
const mostVersions = 24;

function isSame(one: Navigation, other: Navigation): boolean {
  if (!one.ephemeris || !other.ephemeris)
    return (
      one.leapSeconds?.current === other.leapSeconds?.current && one.leapSeconds?.future === other.leapSeconds?.future
    );
  return (
    one.ephemeris.toeGpsS === other.ephemeris.toeGpsS && disagreementM(one.ephemeris, other.ephemeris) <= sameIssueM
  );
}

function needsAgainst({ navigation: { ephemeris, leapSeconds }, tabled }: Version, confirmed: Version): number | null {
  const theirs = confirmed.navigation;
  if (ephemeris && theirs.ephemeris) {
    const apartS = Math.abs(ephemeris.toeGpsS - theirs.ephemeris.toeGpsS);
    if (apartS === 0) return 1;
    return apartS <= comparableS && disagreementM(ephemeris, theirs.ephemeris) > otherIssueM ? otherIssuesNeeded : null;
  }
  // Sites learn of a leap second one after the other.
  const { current, future } = theirs.leapSeconds ?? {};
  const fits = leapSeconds?.current === current || leapSeconds?.current === future || leapSeconds?.future === current;
  return tabled || fits || confirmed.devices.size === 0 ? null : 1;
}

function verdictFor(device: string, subject: string, needs: number | null): InputRecord {
  return newInputRecord({ device, contradiction: { subject, needs } });
}

/** Judges every version anew, and tells the devices of those whose standing has changed. */
function rejudge({ numbers }: Consensus, subject: string, versions: Version[], { minDevices }: Rules): InputRecord[] {
  const confirmed = versions.filter(({ homes }) => homes.length >= minDevices);
  return versions.flatMap((version) => {
    const all = version.homes.length > 1 ? [] : confirmed.flatMap((other) => needsAgainst(version, other) ?? []);
    const needs = all.length === 0 ? null : Math.min(...all);
    if (needs === version.needs) return [];
    version.needs = needs;
    return [...numbers].flatMap(([device, number]) =>
      holds(version.devices, number) ? verdictFor(device, subject, needs) : [],
    );
  });
}

function hear(consensus: Consensus, navigation: Navigation, status: Status, home: LatLon, rules: Rules): InputRecord[] {
  const { device, gnssTimeMs } = status;
  const subject = subjectOf(navigation);
  const versions = consensus.versions.get(subject) ?? [];
  if (consensus.versions.size < mostSubjects) consensus.versions.set(subject, versions);
  const number = consensus.numbers.get(device) ?? consensus.free.pop() ?? consensus.numbers.size;
  consensus.numbers.set(device, number);
  const toldNeeds = versions.find(({ devices }) => exclude(devices, number))?.needs ?? null;
  let version = versions.find((known) => isSame(known.navigation, navigation));
  if (version === undefined) {
    const tabled = gnssTimeMs !== null && navigation.leapSeconds?.current === leapSecondsAt(gnssTimeMs);
    version = { navigation, homes: [], devices: newDeviceSet(), tabled, needs: null };
    // One device that keeps changing its word pushes out only its own.
    const unused = versions.findIndex(({ devices }) => devices.size === 0);
    if (versions.push(version) > mostVersions) versions.splice(Math.max(0, unused), 1);
  }
  const { homes } = version;
  const spread = homes.length < rules.minDevices && homes.every((other) => distanceM(home, other) > rules.distantM);
  if (spread) homes.push(home);
  const verdicts = spread ? rejudge(consensus, subject, versions, rules) : [];
  include(version.devices, number);
  return version.needs === null && toldNeeds === null
    ? verdicts
    : [...verdicts, verdictFor(device, subject, version.needs)];
}

export function homeOf({ site, trustedPosition }: Pick<Status, 'site' | 'trustedPosition'>): LatLon | null {
  return site.surveyed ?? trustedPosition;
}

/** Takes the next status of any device, and gives records for the devices that stand alone with their data, or no longer do. */
export function checkNavigation(consensus: Consensus, status: Status, rules: Rules): InputRecord[] {
  const home = homeOf(status);
  if (home === null) return [];
  return (status.navigation ?? []).flatMap((navigation) => hear(consensus, navigation, status, home, rules));
}

export function forgetReceiver({ versions, numbers, free }: Consensus, device: string): void {
  const number = numbers.get(device);
  if (number === undefined) return;
  for (const { devices } of [...versions.values()].flat()) exclude(devices, number);
  numbers.delete(device);
  free.push(number);
}
