import type { Frame } from '../../domain/records.ts';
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

/** Some phones' codes jump by kilometres all the time. */
function isSound({ divergence, cn0DbHz }: Link): boolean {
  return cn0DbHz >= strongDbHz && gateSigmas * shortScatterM(divergence) < forgedPartingM;
}

function haveGoneFar(parted: Link[]): boolean {
  const far = parted.filter((link) => isSound(link) && Math.abs(errorOfM(link)) > forgedPartingM);
  if (satellitesOf(far).length < fewestFar) return false;
  // A time tag that is wrong by seconds puts each range off by its own rate.
  const { slope, slopeError } = fitLine(far.map((link) => ({ x: link.range.trend[at.rate], y: errorOfM(link) })));
  return !(Math.abs(slope) > 0.5 && slopeError < 0.05);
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
    const sigmas = sigmasOf(worseOf(link));
    if (frame.timeS - Math.max(link.range.returnedAtS, link.divergence.returnedAtS) < togetherS) {
      returned ??= link.satellite;
      returns ||= link.satellite !== returned;
    }
    if (sigmas > firstSigmas) {
      if (link.satellite !== first.satellite) [second, secondSigmas] = [first, firstSigmas];
      [first, firstSigmas] = [link, sigmas];
    } else if (sigmas > secondSigmas && link.satellite !== first.satellite) [second, secondSigmas] = [link, sigmas];
  }
  const { residualM, spreadM } = worseOf(second);
  const residual = addResidual(frame, 'parting', residualM, spreadM);
  if (secondSigmas <= gateSigmas) {
    if (returns) residual.explanation = 'returned';
    return 0;
  }
  const parted = links.filter((link) => sigmasOf(worseOf(link)) > gateSigmas);
  const satellites = satellitesOf(parted);
  residual.count = satellites.length;
  residual.subject = satellites.slice(0, 4).join(', ');
  if (haveGoneFar(parted)) residual.explanation = 'far';
  return Math.abs(residualM);
}
