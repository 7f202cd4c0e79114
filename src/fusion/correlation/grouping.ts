import { distanceM, type Ecef, fromEcef, type LatLon, toEcef } from '../../domain/geodesy.ts';
import type { Area } from '../../domain/records.ts';
import { isAttack } from '../../domain/votes.ts';
import type { CorrelationRules } from './rules.ts';
import { apartM, samePositionM, type Troubled } from './troubled.ts';

export interface Group {
  scope: 'area' | 'constellation';
  members: Troubled[];
  /** How many of them report a position in common with a device known to be elsewhere. */
  sharing: number;
}

/** With its positions converted once, since every pair is compared. */
interface Placed {
  troubled: Troubled;
  home: Ecef | null;
  reported: Ecef | null;
}

/** False where either is unknown. */
function within(one: Ecef | null, other: Ecef | null, limitM: number): boolean {
  if (one === null || other === null) return false;
  return (one[0] - other[0]) ** 2 + (one[1] - other[1]) ** 2 + (one[2] - other[2]) ** 2 <= limitM * limitM;
}

function sharePosition(one: Placed, other: Placed): boolean {
  return within(one.reported, other.reported, samePositionM) && !within(one.home, other.home, apartM);
}

/** Single linkage. */
function clusters(all: Placed[], linked: (one: Placed, other: Placed) => boolean): Placed[][] {
  const found: Placed[][] = [];
  for (let rest = all; rest.length > 0; ) {
    const cluster = [rest[0]];
    rest = rest.slice(1);
    for (const member of cluster) {
      const unlinked: Placed[] = [];
      for (const other of rest) (linked(member, other) ? cluster : unlinked).push(other);
      rest = unlinked;
    }
    found.push(cluster);
  }
  return found;
}

function spansDistantSites(members: Placed[], { minDevices, distantM }: CorrelationRules): boolean {
  const sites: Ecef[] = [];
  for (const { home } of members) {
    if (home === null || sites.some((site) => within(site, home, distantM))) continue;
    if (sites.push(home) >= minDevices) return true;
  }
  return false;
}

/** The receivers of one site count once. A name that spans a region does not make its devices one site. */
function countSites(members: Placed[]): number {
  return clusters(
    members,
    (one, other) =>
      one.troubled.site !== null && one.troubled.site === other.troubled.site && within(one.home, other.home, apartM),
  ).length;
}

/** Each device is in at most one group. */
export function groupsOf(all: Troubled[], rules: CorrelationRules): Group[] {
  const placed = all.map((troubled): Placed => {
    const { home, displacedTo } = troubled;
    return { troubled, home: home && toEcef(home, 0), reported: displacedTo && toEcef(displacedTo, 0) };
  });
  const displaced = placed.filter(({ reported }) => reported !== null);
  const sharing = new Set(displaced.filter((one) => displaced.some((other) => sharePosition(one, other))));

  const faulty = placed.filter((one) => one.troubled.alarm && !isAttack(one.troubled.alarm.cause) && !sharing.has(one));
  const constellations = clusters(
    faulty,
    ({ troubled: one }, { troubled: other }) =>
      one.alarm?.cause === other.alarm?.cause && Math.abs(one.onsetS - other.onsetS) <= rules.togetherS,
  ).filter((members) => spansDistantSites(members, rules));

  const taken = new Set(constellations.flat());
  const local = placed.filter((one) => !taken.has(one) && (one.troubled.alarm !== null || sharing.has(one)));
  const areas = clusters(local, (one, other) => {
    if (one.home && other.home) return within(one.home, other.home, rules.areaM) || sharePosition(one, other);
    return one.troubled.site !== null && one.troubled.site === other.troubled.site;
  });

  const group = (scope: Group['scope'], members: Placed[]): Group => ({
    scope,
    members: members.map(({ troubled }) => troubled),
    sharing: members.filter((member) => sharing.has(member)).length,
  });
  return [
    ...constellations.map((members) => group('constellation', members)),
    ...areas
      .filter((members) => members.some((member) => sharing.has(member)) || countSites(members) >= rules.minDevices)
      .map((members) => group('area', members)),
  ];
}

/** A circle about the points' mean that holds them all. */
export function extentOf(points: LatLon[]): Area | null {
  if (points.length === 0) return null;
  const mean: Ecef = [0, 0, 0];
  for (const point of points) {
    for (const [axis, valueM] of toEcef(point, 0).entries()) mean[axis] += valueM / points.length;
  }
  const { latitudeDeg, longitudeDeg } = fromEcef(mean);
  const radiusM = points.reduce((most, point) => Math.max(most, distanceM({ latitudeDeg, longitudeDeg }, point)), 0);
  return { latitudeDeg, longitudeDeg, radiusM };
}
