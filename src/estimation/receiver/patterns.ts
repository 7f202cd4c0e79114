// Powers that no real sky shows. But for the balance they need no past, and so see an attack from before the first record.
import { lengthOf } from '../../domain/geodesy.ts';
import type { Frame, Signal } from '../../domain/records.ts';
import { constellationNames } from '../../domain/signals.ts';
import { median, quantile } from '../../domain/statistics.ts';
import { startBaseline } from '../baseline.ts';
import { addResidual } from '../estimator.ts';
import { sigmasOf } from '../sequential-test.ts';
import { changeOf, type Group, trackedFromDbHz } from './groups.ts';
import { fewestSatellites as fewestForFix } from './links.ts';

/** Antenna gain and path length spread GPS by this much, and by more from horizon to zenith. Other systems mix fewer generations. */
const naturalSpreadDb = { gps: 4, others: 2, acrossSky: 1.4 };
/** A sky changes in minutes, so it gives chance a few hundred tries a day. */
const skyNats = Math.log(400);
/** Stragglers this far below the rest are true signals that a spoofer has not covered, or obstructed ones. */
const stragglerDb = 8;
/** Near the tracking limit the weaker signals drop out, which makes the rest look alike. */
const limitDbHz = 30;
const fewestSatellites = 5;
const values: number[] = [];

interface Cluster {
  satellites: number;
  stragglers: number;
  meanDbHz: number;
  spreadDb: number;
  spansSky: boolean;
}

function clusterOf({ channels }: Group, signals: Signal[]): Cluster {
  let count = 0;
  for (const { index, cn0DbHz } of channels) if (index >= 0 && cn0DbHz >= trackedFromDbHz) values[count++] = cn0DbHz;
  const floorDbHz = Math.max(trackedFromDbHz, median(values, count) - stragglerDb);
  let [satellites, sum, squares, low, high] = [0, 0, 0, false, false];
  for (const { index, cn0DbHz } of channels) {
    if (index < 0 || cn0DbHz < floorDbHz) continue;
    satellites++;
    sum += cn0DbHz;
    squares += cn0DbHz * cn0DbHz;
    low ||= (signals[index].elevationDeg ?? 90) < 15;
    high ||= (signals[index].elevationDeg ?? 0) > 50;
  }
  const meanDbHz = sum / satellites;
  const spreadDb = Math.sqrt(Math.max(0, squares - sum * meanDbHz) / Math.max(1, satellites - 1));
  return { satellites, stragglers: count - satellites, meanDbHz, spreadDb, spansSky: low && high };
}

/** The log-likelihood ratio of so small a spread, by the chi-squared law of a sample variance. */
function equalNats({ system }: Group, { satellites, stragglers, meanDbHz, spreadDb, spansSky }: Cluster): number {
  const naturalDb = naturalSpreadDb[system === 'G' ? 'gps' : 'others'] * (spansSky ? naturalSpreadDb.acrossSky : 1);
  // Whole decibels hide a spread of 0.3.
  const ratio = lengthOf(spreadDb, 0.3) / Math.min(naturalDb, (meanDbHz - limitDbHz) / 2);
  if (satellites < fewestSatellites || !(ratio > 0 && ratio < 1)) return 0;
  return (satellites - 1) * (ratio ** 2 / 2 - Math.log(ratio) - 0.5) - 2 * stragglers;
}

/** A receiver that caps C/N0 piles signals up at one highest value, in several bands or above a tail of weaker ones. */
function isAtCeiling(group: Group, all: Group[]): boolean {
  const levelsOf = ({ channels }: Group): number[] =>
    channels.flatMap(({ index, cn0DbHz }) => (index < 0 ? [] : cn0DbHz));
  const ceilingDbHz = Math.max(...all.flatMap(levelsOf));
  const piled = all.filter(
    (each) => 3 * levelsOf(each).filter((level) => level === ceilingDbHz).length > Math.max(3, each.tracked),
  );
  const isTail = (level: number): boolean => ceilingDbHz - level > 3 && ceilingDbHz - level < 2 * stragglerDb;
  return piled.includes(group) && piled.some((each) => each.band !== group.band || levelsOf(each).some(isTail));
}

/** Adds `cn0-equal`, given the groups of L1 and of all bands. */
export function addEqual(groups: Group[], all: Group[], signals: Signal[], frame: Frame): void {
  const judged = groups.filter(({ tracked }) => tracked >= fewestSatellites);
  if (judged.length === 0) return;
  const clusters = judged.map((group) => clusterOf(group, signals));
  const nats = clusters.map((cluster, place) => equalNats(judged[place], cluster));
  const best = nats.indexOf(Math.max(...nats));
  const { satellites, meanDbHz, spreadDb } = clusters[best];
  // One transmitter drowns or forges the other constellations. Beside a strong, natural one, chance is likelier.
  const rivalled = judged.some(({ topDbHz }, place) => nats[place] < 1 && topDbHz > meanDbHz - 4);
  const surplusNats = nats[best] - skyNats * (rivalled ? 1.7 : 1);
  const equal = addResidual(
    frame,
    'cn0-equal',
    surplusNats > 0 && isAtCeiling(judged[best], all) ? 0 : sigmasOf(surplusNats),
    1,
  );
  equal.count = satellites;
  if (surplusNats > 0)
    equal.subject = `${constellationNames[judged[best].system]} satellites arrive at ${meanDbHz.toFixed(0)} dB-Hz within ${spreadDb.toFixed(1)} dB`;
}

/** Some feeds list each constellation only every few seconds. */
const listedS = 10;
/** Behind a window a few satellites are far stronger than the rest, but no stronger than under the sky. */
const windowDbHz = 40;

/** Adds `cn0-lone-gps`. Galileo shares the GPS carrier, so no antenna, filter or jammer favours one of them by much. */
export function addLoneGps(groups: Group[], frame: Frame): void {
  let [gps, galileo, othersDbHz] = [0, 0, limitDbHz];
  for (const { system, channels } of groups) {
    for (const { seenAtS, cn0DbHz } of channels) {
      if (frame.timeS - seenAtS > listedS) continue;
      if (system === 'G') values[gps++] = cn0DbHz;
      else othersDbHz = Math.max(othersDbHz, cn0DbHz);
      if (system === 'E') galileo++;
    }
  }
  if (gps < 2 || galileo < 3) return;
  const strongest = (place: number): number => (gps < place ? 0 : quantile(values, (gps - place) / (gps - 1), gps));
  const leadDb = Math.max(strongest(6) - othersDbHz, strongest(2) - Math.max(othersDbHz, windowDbHz));
  addResidual(frame, 'cn0-lone-gps', leadDb, 3);
}

/** Adds `cn0-horizon`: antennas lose 5 to 10 dB toward the horizon, and a transmitter on the ground does not know that. */
export function addHorizon(groups: Group[], signals: Signal[], frame: Frame): void {
  let [lows, lowSum, highs, highSum] = [0, 0, 0, 0];
  for (const { system, channels } of groups) {
    for (const { index, cn0DbHz } of system === 'G' || system === 'E' ? channels : []) {
      const elevationDeg = (index < 0 ? null : signals[index].elevationDeg) ?? Number.NaN;
      if (elevationDeg < 12) [lows, lowSum] = [lows + 1, lowSum + cn0DbHz];
      else if (elevationDeg > 45) [highs, highSum] = [highs + 1, highSum + cn0DbHz];
    }
  }
  if (lows >= 2 && highs >= 2)
    addResidual(frame, 'cn0-horizon', lowSum / lows - Math.max(38, highSum / highs - 10), 2.5);
}

/** One that goes while GPS stays as it was has been switched off, and is forgotten. */
function hasJustGone({ listed, trackedAtS }: Group, { timeS, intervalS }: Frame): boolean {
  const goneS = timeS - trackedAtS - listedS / 2;
  return listed === 0 && goneS > 0 && goneS < listedS / 2 + intervalS;
}

/** Adds `cn0-balance`: a spoofer forges GPS, and often Galileo, and drowns the rest. */
export function addBalance(groups: Group[], frame: Frame, disturbed: boolean): void {
  const known = groups.filter(({ usualTop }) => usualTop.readings >= 10);
  const gps = known.find(({ system }) => system === 'G');
  if (gps === undefined || known.length < 2) return;
  // A system that merely vanishes may have been switched off, or be missing from the report.
  const gpsDb = Math.min(changeOf(gps), gps.topDbHz - gps.bestTopDbHz + 2);
  const gpsGoesOn = gps.tracked >= fewestForFix && Math.abs(gps.topDbHz - gps.recentTopDbHz) < 3;
  const vanishing = (gpsDb > 3 && !gpsGoesOn) || disturbed;
  for (const group of known) if (gpsGoesOn && hasJustGone(group, frame)) group.usualTop = startBaseline();
  const others = known.filter(
    (group) => group !== gps && (vanishing || (group.listed >= 3 && !frame.epoch?.signalsPartial)),
  );
  const galileo = others.filter(({ system }) => system === 'E');
  const rest = others.filter(({ system }) => system !== 'E');
  // A system on another carrier may have a jammer of its own, and one that holds shows that the sky is real.
  const drowned =
    rest.length >= 2 || (rest.length > 0 && (vanishing || changeOf(galileo[0] ?? gps) < -6)) ? rest : galileo;
  const leastHarmed = drowned.sort((one, other) => changeOf(other) - changeOf(one))[0];
  const tracked = gps.tracked >= fewestSatellites && gps.topDbHz > limitDbHz;
  const gapDb = leastHarmed && tracked ? Math.min(gpsDb, 6) - changeOf(leastHarmed) : 0;
  // A street that hides one system's few satellites hides some of those of GPS too.
  const residual = addResidual(
    frame,
    'cn0-balance',
    gapDb,
    (frame.site.fixed ? 3 : 4.5) * Math.max(1, 7 / (gps.tracked || 1)),
  );
  residual.subject = leastHarmed ? constellationNames[leastHarmed.system] : null;
}
