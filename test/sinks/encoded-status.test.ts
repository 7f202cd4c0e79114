import { expect, it } from 'vitest';
import { Fleet, wholeStatusOf } from '../../src/sinks/fleet.ts';
import { status, vote } from './support.ts';

it('a status comes back whole from its bytes, and a large one leaves no room taken', () => {
  const fleet = new Fleet(5);
  const rooms = [1, 40, 1].map((votes, timeS) => {
    const sent = status({ timeS, votes: Array.from({ length: votes }, () => vote()) });
    fleet.take(sent);
    fleet.keepEncoded(sent, { bytes: Buffer.from(JSON.stringify(sent)), decode: (bytes) => JSON.parse(String(bytes)) });
    const member = fleet.members.get(sent.device);
    expect(wholeStatusOf(member)).toEqual(sent);
    return member.encoded.bytes.length;
  });
  expect(rooms[2]).toBe(rooms[0]);
});
