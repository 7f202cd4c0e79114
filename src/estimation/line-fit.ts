export interface Point {
  x: number;
  y: number;
}

interface LineFit {
  /** The line passes through the points' mean. */
  centre: Point;
  slope: number;
  slopeError: number;
  /** The standard deviation of the points about the line. */
  misfit: number;
}

/** By least squares, through three points or more. */
export function fitLine(points: readonly Point[]): LineFit {
  const sum = (of: (point: Point) => number): number => points.reduce((total, point) => total + of(point), 0);
  const centre = { x: sum(({ x }) => x) / points.length, y: sum(({ y }) => y) / points.length };
  const spread = sum(({ x }) => (x - centre.x) ** 2);
  const slope = sum(({ x, y }) => (x - centre.x) * (y - centre.y)) / spread;
  const misfit = Math.sqrt(sum(({ x, y }) => (y - centre.y - slope * (x - centre.x)) ** 2) / (points.length - 2));
  return { centre, slope, slopeError: misfit / Math.sqrt(spread), misfit };
}
