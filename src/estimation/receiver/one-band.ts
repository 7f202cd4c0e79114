// One band that has lost far more than another. An obstacle is in the way of all bands, and a jammer need not be.
import type { Residual, Signal } from '../../domain/records.ts';
import { spreadOf } from '../baseline.ts';
import { gateSigmas } from '../sequential-test.ts';
import { type BandState, offer, type PowerModel, passingDb } from './common-power.ts';
import { changeOf, type Group, nameOf, trackedFromDbHz } from './groups.ts';

/** Receivers give up a signal at different levels. */
const emptiedSpreadDb = 3;
/** Antennas roll off unequally in their bands, and a hand detunes those of a phone. */
const bandsDifferDb = 2.5;

/** The recent top follows a slow fade down. */
function unfadedTopDbHz({ recentTopDbHz, usualTop }: Group): number {
  return Math.max(recentTopDbHz, usualTop.inhibitedS > 0 ? usualTop.mean : 0);
}

/** Offers the fall of a band that has vanished while another has lost less than half as much. */
export function compareEmptied(
  { band, groups }: BandState,
  other: BandState,
  signals: Signal[],
  model: PowerModel,
  fall: Residual,
): void {
  if (groups.some(({ tracked, topDbHz }) => tracked >= 2 && topDbHz > trackedFromDbHz + 2 * passingDb)) return;
  // A receiver with a mask reports nothing weaker, so its signals need not have fallen further.
  const weakestDbHz = Math.min(...signals.map(({ cn0DbHz }) => cn0DbHz ?? Number.POSITIVE_INFINITY));
  let lostDb = 0;
  for (const own of groups) {
    const groupDb = unfadedTopDbHz(own) - Math.max(trackedFromDbHz, weakestDbHz - emptiedSpreadDb);
    const goesOn = (group: Group): boolean =>
      group.system === own.system &&
      group.tracked >= model.fewest &&
      unfadedTopDbHz(group) - group.topDbHz < groupDb / 2;
    if (own.usualTop.readings >= 10 && other.groups.some(goesOn)) lostDb = Math.max(lostDb, groupDb);
  }
  if (!offer(fall, -1, -lostDb, emptiedSpreadDb, 1)) return;
  fall.subject = band;
  fall.explanation = 'emptied';
}

/** The mean of the three strongest in `other`, of the satellites that `group` tracks. Not all of them send in each band. */
function twinsTopDbHz(group: Group, other: Group): number {
  const tracked = group.channels.filter(({ index }) => index >= 0).map(({ satellite }) => satellite);
  const twins = other.channels.filter(({ index, satellite }) => index >= 0 && tracked.includes(satellite));
  const [first = 0, second = 0, third = 0] = twins.map(({ cn0DbHz }) => cn0DbHz).sort((one, next) => next - one);
  return (first + second + third) / 3;
}

/** Offers the fall of a group's strongest signals, beyond twice that of the same satellites in another band. */
export function compareTwins(group: Group, all: Group[], fall: Residual): void {
  const isKnown = ({ usualTop, tracked, band }: Group): boolean =>
    usualTop.readings >= 10 && tracked >= 4 && band !== 'E6';
  if (changeOf(group) > -gateSigmas * bandsDifferDb || !isKnown(group)) return;
  for (const other of all) {
    if (other === group || other.system !== group.system || !isKnown(other)) continue;
    const apartDb = changeOf(group) - 2 * Math.min(0, twinsTopDbHz(group, other) - other.usualTop.mean);
    if (apartDb >= 0 || !offer(fall, -1, apartDb, spreadOf(group.usualTop, bandsDifferDb), group.tracked)) continue;
    fall.subject = nameOf(group);
    fall.explanation = 'alone';
  }
}
