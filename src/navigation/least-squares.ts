/** One pseudorange, as an equation for the antenna's offset from the place where it was predicted. */
export interface Range {
  satellite: string;
  /** The unit vector to the satellite. */
  east: number;
  north: number;
  up: number;
  rateMps: number;
  /** Measured minus predicted. */
  missM: number;
  /** 1 for a strong signal overhead. */
  weight: number;
}

export interface Fit {
  eastM: number;
  northM: number;
  upM: number;
  /** The receiver clock's bias against each system's time, where that system has ranges. QZSS counts as GPS. */
  gpsClockM: number;
  galileoClockM: number;
  gpsCount: number;
  galileoCount: number;
  /** How much later the measurements were taken than their tag says; 0 unless it was asked for. */
  tagErrorS: number;
  /** The error of a range of weight 1, judged by the residuals. */
  rangeErrorM: number;
  /** Horizontal position error per metre of range error. */
  dilution: number;
  /** Ranges beyond those that the unknowns need. */
  redundancy: number;
  /** The index of the range that fits least. */
  worst: number;
}

/** East, north, up, the two clocks and the tag's error. */
const size = 6;
const [gpsClock, galileoClock, tagError] = [3, 4, 5];

// One fit runs at a time, and thousands run each second.
const normal = new Float64Array(size * size);
const sums = new Float64Array(size);
const row = new Float64Array(size);
const unknowns = new Float64Array(size);

export function countGalileo(ranges: Range[]): number {
  return ranges.reduce((count, { satellite }) => count + (satellite[0] === 'E' ? 1 : 0), 0);
}

function fillRow(range: Range, freeTag: boolean): void {
  const isGalileo = range.satellite[0] === 'E';
  row[0] = -range.east;
  row[1] = -range.north;
  row[2] = -range.up;
  row[gpsClock] = isGalileo ? 0 : 1;
  row[galileoClock] = isGalileo ? 1 : 0;
  row[tagError] = freeTag ? range.rateMps : 0;
}

/** Fills the lower triangle of the normal equations. */
function accumulate(ranges: Range[], freeTag: boolean): void {
  normal.fill(0);
  sums.fill(0);
  for (const range of ranges) {
    fillRow(range, freeTag);
    for (let one = 0; one < size; one++) {
      const weighted = row[one] * range.weight;
      if (weighted === 0) continue;
      sums[one] += weighted * range.missM;
      for (let other = 0; other <= one; other++) normal[one * size + other] += weighted * row[other];
    }
  }
}

/** Cholesky's factorization, in place. False where the geometry does not fix every unknown. */
function factorize(): boolean {
  for (let one = 0; one < size; one++) {
    for (let other = 0; other <= one; other++) {
      let rest = normal[one * size + other];
      for (let inner = 0; inner < other; inner++) rest -= normal[one * size + inner] * normal[other * size + inner];
      if (other < one) normal[one * size + other] = rest / normal[other * size + other];
      else if (rest > 1e-9) normal[one * size + one] = Math.sqrt(rest);
      else return false;
    }
  }
  return true;
}

/** Divides `vector` by the factor, in place, and gives its squared length: the variance of that sum of unknowns. */
function divide(vector: Float64Array): number {
  let squares = 0;
  for (let one = 0; one < size; one++) {
    for (let other = 0; other < one; other++) vector[one] -= normal[one * size + other] * vector[other];
    vector[one] /= normal[one * size + one];
    squares += vector[one] * vector[one];
  }
  return squares;
}

function solveUnknowns(): void {
  divide(sums);
  for (let one = size - 1; one >= 0; one--) {
    let rest = sums[one];
    for (let other = one + 1; other < size; other++) rest -= normal[other * size + one] * unknowns[other];
    unknowns[one] = rest / normal[one * size + one];
  }
}

function varianceOf(unknown: number): number {
  row.fill(0);
  row[unknown] = 1;
  return divide(row);
}

/** Weighted least squares; null for too few ranges. `findWorst` costs about as much as the rest. */
export function fitRanges(ranges: Range[], { freeTag = false, findWorst = false } = {}): Fit | null {
  accumulate(ranges, freeTag);
  const galileoCount = countGalileo(ranges);
  let redundancy = ranges.length - size;
  for (let unknown = gpsClock; unknown < size; unknown++) {
    // An unknown that no range bears on stays at zero.
    if (normal[unknown * (size + 1)] > 0) continue;
    normal[unknown * (size + 1)] = 1;
    redundancy++;
  }
  if (redundancy < 0 || !factorize()) return null;
  solveUnknowns();

  let squaresM2 = 0;
  let worst = 0;
  let worstM2 = 0;
  for (let index = 0; index < ranges.length; index++) {
    const { missM, weight } = ranges[index];
    fillRow(ranges[index], freeTag);
    let residualM = missM;
    for (let unknown = 0; unknown < size; unknown++) residualM -= row[unknown] * unknowns[unknown];
    const squareM2 = weight * residualM * residualM;
    squaresM2 += squareM2;
    // A range that the solution leans on hides most of its own error.
    const standardizedM2 = findWorst ? squareM2 / Math.max(1e-3, 1 - weight * divide(row)) : 0;
    if (standardizedM2 > worstM2) [worst, worstM2] = [index, standardizedM2];
  }
  return {
    eastM: unknowns[0],
    northM: unknowns[1],
    upM: unknowns[2],
    gpsClockM: unknowns[gpsClock],
    galileoClockM: unknowns[galileoClock],
    gpsCount: ranges.length - galileoCount,
    galileoCount,
    tagErrorS: unknowns[tagError],
    rangeErrorM: redundancy > 0 ? Math.sqrt(squaresM2 / redundancy) : 0,
    dilution: Math.sqrt(varianceOf(0) + varianceOf(1)),
    redundancy,
    worst,
  };
}
