import { setImmediate as breathe } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { SharedReads } from '../../src/runtime/shared-reads.ts';

/** One partition of `end` messages, of which a poll gives 100. */
function channelOf(end) {
  const asked = { polls: 0, writes: [] };
  async function poll([cursor]) {
    asked.polls++;
    await breathe();
    const next = Math.min(end, cursor.offset + 100);
    const length = Math.max(0, next - cursor.offset);
    return [{ ...cursor, messages: Array.from({ length }, (_, at) => ({ offset: cursor.offset + at })), next, end }];
  }
  return { asked, problem: null, poll, write: async (messages) => asked.writes.push(messages) };
}

async function offsetsRead(steps, from, end) {
  const seen = [];
  for (let offset = from; offset !== end; ) {
    for (const { messages, next } of await steps.poll([{ topic: 'features', partition: 0, offset }])) {
      seen.push(...messages.map((message) => message.offset));
      offset = next;
    }
  }
  return seen;
}

const range = (from, to) => Array.from({ length: to - from }, (_, at) => from + at);

describe('shared reads', () => {
  it('give each worker all from its own offset on, in one series of fetches but for one that is far behind', async () => {
    const [common, starts] = [channelOf(3000), [2000, 2030, 2250, 0]];
    const shared = new SharedReads(common);
    const own = starts.map(() => channelOf(3000));
    const seen = await Promise.all(starts.map((from, at) => offsetsRead(shared.join(own[at]), from, 3000)));
    expect(seen).toEqual(starts.map((from) => range(from, 3000)));
    expect(own.map(({ asked }) => asked.polls > 0)).toEqual([false, false, false, true]);
    expect(common.asked.polls + own[3].asked.polls).toBeLessThan(30 + 12);
  });

  it('let a worker whose offset lies past the end learn of that', async () => {
    const shared = new SharedReads(channelOf(300));
    const seen = await Promise.all([0, 400].map((from) => offsetsRead(shared.join(channelOf(300)), from, 300)));
    expect(seen).toEqual([range(0, 300), []]);
  });

  it('write together what the workers have at the same time', async () => {
    const common = channelOf(0);
    const shared = new SharedReads(common);
    await Promise.all([['a', 'b'], [], ['c']].map((messages) => shared.join(channelOf(0)).write(messages)));
    expect(common.asked.writes).toEqual([['a', 'b', 'c']]);
  });
});
