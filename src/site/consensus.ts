// A satellite tells everyone the same, and no transmitter on the ground reaches several distant sites.
import { distanceM, type LatLon } from '../domain/geodesy.ts';
import { type InputRecord, type Navigation, newInputRecord, type Status } from '../domain/records.ts';
import { leapSecondsAt } from '../domain/time.ts';
import { disagreementM } from '../navigation/orbit.ts';
import { subjectOf } from './navigation-news.ts';

/** One version of what a satellite broadcast. */
interface Version {
  navigation: Navigation;
  /** Places far from each other where it was received; no more than it takes to confirm it. */
  homes: LatLon[];
  /** The devices for which it is the latest. */
  devices: Set<string>;
  /** A count of leap seconds that the built-in table has for that time. */
  tabled: boolean;
  /** How many such contradictions make an alarm; null if there is none. */
  needs: number | null;
}

/** By subject, oldest first. */
export type Consensus = Map<string, Version[]>;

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
function rejudge(subject: string, versions: Version[], { minDevices }: Rules): InputRecord[] {
  const confirmed = versions.filter(({ homes }) => homes.length >= minDevices);
  return versions.flatMap((version) => {
    const all = version.homes.length > 1 ? [] : confirmed.flatMap((other) => needsAgainst(version, other) ?? []);
    const needs = all.length === 0 ? null : Math.min(...all);
    if (needs === version.needs) return [];
    version.needs = needs;
    return [...version.devices].map((device) => verdictFor(device, subject, needs));
  });
}

function hear(versions: Version[], navigation: Navigation, status: Status, home: LatLon, rules: Rules): InputRecord[] {
  const { device, gnssTimeMs } = status;
  const subject = subjectOf(navigation);
  const toldNeeds = versions.find(({ devices }) => devices.delete(device))?.needs ?? null;
  let version = versions.find((known) => isSame(known.navigation, navigation));
  if (version === undefined) {
    const tabled = gnssTimeMs !== null && navigation.leapSeconds?.current === leapSecondsAt(gnssTimeMs);
    version = { navigation, homes: [], devices: new Set(), tabled, needs: null };
    // One device that keeps changing its word pushes out only its own.
    const unused = versions.findIndex(({ devices }) => devices.size === 0);
    if (versions.push(version) > mostVersions) versions.splice(Math.max(0, unused), 1);
  }
  const { homes } = version;
  const spread = homes.length < rules.minDevices && homes.every((other) => distanceM(home, other) > rules.distantM);
  if (spread) homes.push(home);
  const verdicts = spread ? rejudge(subject, versions, rules) : [];
  version.devices.add(device);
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
  return (status.navigation ?? []).flatMap((navigation) => {
    const versions = consensus.get(subjectOf(navigation)) ?? [];
    if (consensus.size < mostSubjects) consensus.set(subjectOf(navigation), versions);
    return hear(versions, navigation, status, home, rules);
  });
}

export function forgetReceiver(consensus: Consensus, device: string): void {
  for (const versions of consensus.values()) for (const { devices } of versions) devices.delete(device);
}
