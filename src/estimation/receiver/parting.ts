import type { Frame } from '../../domain/records.ts';
import { quantile } from '../../domain/statistics.ts';
import type { CoastingFilter } from '../coasting-filter.ts';
import { addResidual } from '../estimator.ts';
import { shortScatterM } from '../horizons.ts';
import { fitLine } from '../line-fit.ts';
import { gateSigmas } from '../sequential-test.ts';
import { at } from '../trend.ts';
import type { Link } from './links.ts';

/** Satellites that are dragged off come back together. */
const togetherS = 60;
/** Reflections do not part strong signals by this much. */
export const forgedPartingM = 100;
const strongDbHz = 28;
const fewestFar = 3;
const fewestMistagged = 5;

function sigmasOf({ residualM, spreadM }: CoastingFilter): number {
  return Math.abs(residualM) / spreadM;
}

function worseOf({ range, divergence }: Link): CoastingFilter {
  return sigmasOf(divergence) > sigmasOf(range) ? divergence : range;
}

function satellitesOf(links: Link[]): string[] {
  return [...new Set(links.map(({ satellite }) => satellite))];
}

/** Of the code alone, since a carrier may slip by any amount. */
function errorOfM({ range, divergence }: Link): number {
  return range.residualM + divergence.residualM;
}

/** Some phones' codes jump by kilometres all the time, and on the move a weak signal is often a false lock. */
function shownSigmas(link: Link, { site }: Frame): number {
  const sigmas = sigmasOf(worseOf(link));
  if (sigmas < 1) return sigmas;
  const usualM = shortScatterM(link.divergence);
  const jumps = usualM > forgedPartingM && (usualM < Number.POSITIVE_INFINITY || !site.fixed);
  return jumps || (!site.fixed && link.cn0DbHz < strongDbHz) ? 0 : sigmas;
}

/** A time tag that is wrong by seconds puts each range off by its own rate. */
function isMistagged(parted: Link[]): boolean {
  if (parted.length < fewestMistagged) return false;
  const { slope, slopeError } = fitLine(parted.map((link) => ({ x: link.range.trend[at.rate], y: errorOfM(link) })));
  return Math.abs(slope) > 0.5 && slopeError < 0.05;
}

/** A manoeuvre moves all ranges, each by its own share, where a spoofer of some satellites leaves the others alone. */
function manoeuvreM(links: Link[]): number {
  const sizesM = links.flatMap(({ range }) => (Number.isFinite(range.spreadM) ? Math.abs(range.residualM) : []));
  return gateSigmas * quantile(sizesM, 0.4);
}

/**
 * Adds `parting`: the range of the second-worst satellite against the rest. One alone may be faulty or reflected.
 * Gives its length, if it is beyond the gate.
 */
export function addParting(links: Link[], frame: Frame): number {
  let [first, second] = [links[0], links[0]];
  let [firstSigmas, secondSigmas] = [-1, -1];
  let returned: string | null = null;
  let returns = false;
  for (const link of links) {
    const sigmas = shownSigmas(link, frame);
    if (frame.timeS - Math.max(link.range.returnedAtS, link.divergence.returnedAtS) < togetherS) {
      returned ??= link.satellite;
      returns ||= link.satellite !== returned;
    }
    if (sigmas > firstSigmas) {
      if (link.satellite !== first.satellite) [second, secondSigmas] = [first, firstSigmas];
      [first, firstSigmas] = [link, sigmas];
    } else if (sigmas > secondSigmas && link.satellite !== first.satellite) [second, secondSigmas] = [link, sigmas];
  }
  const worse = worseOf(second);
  const { residualM } = worse;
  const mayHaveMoved = !frame.site.fixed && secondSigmas > 1 && worse === second.range;
  const spreadM = Math.max(worse.spreadM, mayHaveMoved ? manoeuvreM(links) : 0);
  const parted = secondSigmas > gateSigmas ? links.filter((link) => shownSigmas(link, frame) > gateSigmas) : [];
  const sizeM = secondSigmas > 0 && !isMistagged(parted) ? residualM : 0;
  const residual = addResidual(frame, 'parting', sizeM, spreadM);
  if (parted.length === 0 || sizeM === 0) {
    if (returns) residual.explanation = 'returned';
    return 0;
  }
  const satellites = satellitesOf(parted);
  residual.count = satellites.length;
  residual.subject = satellites.slice(0, 4).join(', ');
  const far = parted.filter((link) => Math.abs(errorOfM(link)) > forgedPartingM);
  if (satellitesOf(far).length >= fewestFar) residual.explanation = 'far';
  return Math.abs(sizeM);
}
