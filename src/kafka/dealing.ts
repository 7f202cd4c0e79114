export interface Member {
  id: string;
  /** The partition numbers that it holds now. */
  held: number[];
}

/** Deals partition numbers evenly and moves as few as it can, since each move is a restore. */
export function deal(count: number, members: Member[]): Map<string, number[]> {
  const free = new Set(Array(count).keys());
  const hands = members
    .toSorted((one, other) => other.held.length - one.held.length)
    .map(({ id, held }, rank) => {
      const size = Math.floor(count / members.length) + (rank < count % members.length ? 1 : 0);
      const hand: number[] = [];
      for (const partition of held) if (hand.length < size && free.delete(partition)) hand.push(partition);
      return { id, size, hand };
    });
  const rest = [...free];
  return new Map(hands.map(({ id, size, hand }) => [id, [...hand, ...rest.splice(0, size - hand.length)]]));
}
