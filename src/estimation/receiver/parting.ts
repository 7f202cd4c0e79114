import type { Frame } from '../../domain/records.ts';
import type { CoastingFilter } from '../coasting-filter.ts';
import { addResidual } from '../estimator.ts';
import { gateSigmas } from '../sequential-test.ts';
import type { Link } from './links.ts';

/** Satellites that are dragged off come back together. */
const togetherS = 60;

function sigmasOf({ residualM, spreadM }: CoastingFilter): number {
  return Math.abs(residualM) / spreadM;
}

function worseOf({ range, divergence }: Link): CoastingFilter {
  return sigmasOf(divergence) > sigmasOf(range) ? divergence : range;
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
  const parted = [
    ...new Set(links.filter((link) => sigmasOf(worseOf(link)) > gateSigmas).map(({ satellite }) => satellite)),
  ];
  residual.count = parted.length;
  residual.subject = parted.slice(0, 4).join(', ');
  return Math.abs(residualM);
}
