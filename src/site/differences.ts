// Single differences between two receivers' epochs.
import { speedOfLightMps } from '../domain/geodesy.ts';
import type { PeerEpoch, Signal } from '../domain/records.ts';
import { wavelengthM } from '../domain/signals.ts';
import { median } from '../domain/statistics.ts';

/** One signal at both receivers, moved to one instant. */
export interface Difference {
  codeM: number;
  /** Null where either has no carrier. */
  carrierCycles: number | null;
  /** Null where neither has a Doppler. */
  rangeRateMps: number | null;
}

export interface Differences {
  /** Of one constellation and carrier each, so that they share the receivers' biases. */
  groups: Difference[][];
  /** Between the two sampling instants, as the signals claim them. */
  apartS: number;
}

const keyOf = ({ satellite, code }: Signal): string => satellite + code[0];
/** Without Dopplers, a carrier is still good to a fiftieth of a cycle this far from its instant. */
const simultaneousS = 4e-6;

export function differencesOf(own: PeerEpoch, peer: PeerEpoch): Differences {
  const others = new Map(peer.signals.map((signal) => [keyOf(signal), signal]));
  const pairs = own.signals.flatMap((one) => {
    const other = others.get(keyOf(one));
    const lengthM = wavelengthM(one);
    others.delete(keyOf(one));
    if (!other || lengthM === null || one.pseudorangeM === null || other.pseudorangeM === null) return [];
    return { one, other, lengthM, codeM: one.pseudorangeM - other.pseudorangeM };
  });
  if (pairs.length === 0) return { groups: [], apartS: 0 };
  // A time tag and its pseudoranges hold the same clock bias.
  const apartS = (own.gnssTimeMs - peer.gnssTimeMs) / 1000 - median(pairs.map(({ codeM }) => codeM)) / speedOfLightMps;
  const groups = new Map<string, Difference[]>();
  for (const { one, other, lengthM, codeM } of pairs) {
    const [firstHz, secondHz] = [one.dopplerHz ?? other.dopplerHz, other.dopplerHz ?? one.dopplerHz];
    const dopplerHz = firstHz === null || secondHz === null ? null : (firstHz + secondHz) / 2;
    const movedCycles = (dopplerHz ?? 0) * apartS;
    const [first, second] = [one.carrierPhaseCycles, other.carrierPhaseCycles];
    const known = first !== null && second !== null && (dopplerHz !== null || Math.abs(apartS) < simultaneousS);
    const name = one.satellite[0] + one.code[0];
    groups.set(name, [
      ...(groups.get(name) ?? []),
      {
        codeM: codeM + movedCycles * lengthM,
        carrierCycles: known ? first - second + movedCycles : null,
        rangeRateMps: dopplerHz === null ? null : -dopplerHz * lengthM,
      },
    ]);
  }
  return { groups: [...groups.values()], apartS };
}

const leastRanges = 7;
/** The share of the ranges' scatter that a lag must explain, since a long baseline explains some by chance. */
const leastExplained = 0.99;

/** How far the first receiver's time tags are ahead: each range is then off by its own rate. 0 if that does not fit. */
export function tagErrorOf({ groups }: Differences): number | null {
  let [rates, products, codes, freedom] = [0, 0, 0, 0];
  for (const group of groups) {
    const rows = group.flatMap(({ codeM, rangeRateMps }) => (rangeRateMps === null ? [] : [[rangeRateMps, codeM]]));
    const [meanMps, meanM] = [0, 1].map((column) => rows.reduce((sum, row) => sum + row[column], 0) / rows.length);
    for (const [rateMps, codeM] of rows) {
      rates += (rateMps - meanMps) ** 2;
      products += (rateMps - meanMps) * (codeM - meanM);
      codes += (codeM - meanM) ** 2;
    }
    freedom += Math.max(0, rows.length - 1);
  }
  if (freedom < leastRanges - 1) return null;
  return products ** 2 > leastExplained * rates * codes ? -products / rates : 0;
}
