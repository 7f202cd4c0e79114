/** A horizontal vector. */
export interface Planar {
  north: number;
  east: number;
}

export function planar(north = 0, east = 0): Planar {
  return { north, east };
}

export function dot(one: Planar, other: Planar): number {
  return one.north * other.north + one.east * other.east;
}

export function lengthOf(vector: Planar): number {
  return Math.sqrt(dot(vector, vector));
}

export function minus(one: Planar, other: Planar, scale = 1): Planar {
  return planar(one.north - scale * other.north, one.east - scale * other.east);
}

/** One step of an exponential average, in place. */
export function approach(average: Planar, north: number, east: number, weight: number): void {
  average.north += weight * (north - average.north);
  average.east += weight * (east - average.east);
}

export function scaled({ north, east }: Planar, scale: number): Planar {
  return planar(scale * north, scale * east);
}
