export interface Member {
  id: string;
  /** The partition numbers that it holds now. */
  held: number[];
}

/** Assigns partition numbers evenly and moves as few as it can, since each move is a restore. */
export function assignPartitions(count: number, members: Member[]): Map<string, number[]> {
  const free = new Set(Array(count).keys());
  const shares = members
    .toSorted((one, other) => other.held.length - one.held.length)
    .map(({ id, held }, rank) => {
      const size = Math.floor(count / members.length) + (rank < count % members.length ? 1 : 0);
      const kept: number[] = [];
      for (const partition of held) if (kept.length < size && free.delete(partition)) kept.push(partition);
      return { id, size, kept };
    });
  const rest = [...free];
  return new Map(shares.map(({ id, size, kept }) => [id, [...kept, ...rest.splice(0, size - kept.length)]]));
}
