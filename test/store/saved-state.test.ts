import { crc32 } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { StateLog } from '../../src/runtime/state-log.ts';
import { pack, restoreSnapshot, SavePace, snapshotOf, unpack } from '../../src/store/saved-state.ts';

const stage = (name, fingerprint, entries = []) => ({ name, fingerprint, states: new Map(entries) });

function stateTopic() {
  const log = [];
  const channel = {
    places: async (topic) => [{ topic, partition: 0 }],
    offsetOf: async () => log.length,
    read: ({ offset }, end) => [
      log
        .map((message, at) => message && { ...message, offset: at })
        .slice(offset, end)
        .filter(Boolean),
    ],
    write: async (messages) => log.push(...messages) - messages.length,
  };
  const logOf = (stages) =>
    new StateLog({ stages }, 'chained', { topic: 'observables', partition: 0 }, 30, expect.fail);
  return { log, channel, logOf };
}

describe('saved state', () => {
  it('opens a snapshot that version 1 wrote under Node.js 20', () => {
    const bytes = Buffer.from(
      'RlhXUwAB6Z1EaP8PbyIDa2V5IgRyb29mIgZzdGFnZXNBAUEDIgVjbG9jayICdjFvIgVzaW5jZU4AAAAAAADw/yIFc2xvdHM7SQ5CEAAAAAAAAPg/AAAAAAAAAIBWRgAQADoCewIkAAMkAAF7Ag==',
      'base64',
    );
    const state = { since: Number.NEGATIVE_INFINITY, slots: new Map([[7, new Float64Array([1.5, -0])]]) };
    expect(unpack(bytes)).toEqual({ key: 'roof', stages: [['clock', 'v1', state]] });
  });

  it('goes to the stages that did not change, and to no others', () => {
    const before = ['same', 'retrained', 'removed'].map((name) => stage(name, '1', [['roof', name]]));
    const after = [stage('added', '1'), stage('retrained', '2'), stage('same', '1')];
    restoreSnapshot(after, unpack(snapshotOf(before, 'roof')));
    expect(after.map(({ states }) => states.get('roof'))).toEqual([undefined, undefined, 'same']);
  });

  it('comes back equal, with its shared lists still shared', () => {
    const shared = [0.5, Number.NaN, -0];
    const sparse = Object.assign([], { 0: 1, 5: 2 });
    const state = { shared, sparse, bySlot: new Map([[3, { shared }]]), mixed: [1, null, 'G07'], set: new Set([1]) };
    const after = [stage('clock', '1')];
    restoreSnapshot(after, unpack(snapshotOf([stage('clock', '1', [['roof', state]])], 'roof')));
    const restored = after[0].states.get('roof');
    expect(restored).toStrictEqual(state);
    expect(restored.bySlot.get(3).shared).toBe(restored.shared);
  });

  it('gives back what a structured clone does, whatever the value', () => {
    const all = { withMap: true, withSet: true, withTypedArray: true, withSparseArray: true, withDate: true };
    const property = fc.property(fc.anything({ ...all, withBigInt: true, stringUnit: 'binary' }), (value) => {
      expect(unpack(pack([value]))).toStrictEqual(structuredClone([value]));
    });
    const odd = [[JSON.parse('{"__proto__": 1, "a\\"}; b": 2}')], ['\ud800'], [new Array(40_000).fill(0.1)]];
    fc.assert(property, { seed: 1, numRuns: 1000, examples: odd });
  });

  it('keeps a cycle, and views of one buffer', () => {
    const whole = new Float64Array(4);
    const ring = {};
    ring.next = ring;
    const [views, again] = [[whole, whole.subarray(2)], ring].map((value) => unpack(pack(value)));
    views[1][0] = 7;
    expect([views[0][2], again.next === again]).toEqual([7, true]);
  });

  it('notices any damage to its content, and refuses a newer format', () => {
    const bytes = pack({ baseline: new Float32Array(20).fill(41) });
    const property = fc.property(
      fc.integer({ min: 6, max: bytes.length - 1 }),
      fc.integer({ min: 1, max: 255 }),
      (at, flip) => {
        const damaged = Buffer.from(bytes);
        damaged[at] ^= flip;
        expect([unpack(damaged), unpack(bytes.subarray(0, at))]).toEqual([null, null]);
      },
    );
    fc.assert(property, { seed: 1 });
    bytes.writeUInt16BE(3, 4);
    bytes.writeUInt32BE(crc32(bytes.subarray(10), 2), 6);
    expect(() => unpack(bytes)).toThrow(/newer fixwatch/);
  });

  it('survives any flipped bit in its magic or version', () => {
    for (let bit = 0; bit < 48; bit++) {
      const bytes = pack('sound');
      bytes[bit >> 3] ^= 1 << (bit % 8);
      expect(unpack(bytes)).toBe('sound');
    }
  });

  it('is spread evenly over its period', () => {
    const pace = new SavePace(32);
    expect(new Set(Array.from({ length: 64 }, () => pace.due(640, 0.5)))).toEqual(new Set([10]));
  });

  it('is read only as far as its checkpoint says, unless compaction has replaced a snapshot', async () => {
    const { log, channel, logOf } = stateTopic();
    const fuse = stage('fuse', '2', [['roof', 'old']]);
    const writer = logOf([fuse]);
    writer.noteInput('roof', 0);
    await writer.save(channel, 10, 30);
    const checkpoint = writer.checkpoint(10);
    fuse.states.set('roof', 'new');
    await writer.save(channel, 20, 30);
    async function restored() {
      const heir = stage('fuse', '2');
      await logOf([heir]).restore(channel, checkpoint, async () => 20);
      return heir.states.get('roof');
    }
    expect(await restored()).toBe('old');
    log[0] = null;
    expect(await restored()).toBe('new');
  });

  it('prefers the snapshot that has come furthest to a later one from a replaced worker', async () => {
    const { log, channel, logOf } = stateTopic();
    for (const [position, state] of [
      [500, 'alarmed'],
      [100, 'healthy'],
    ]) {
      const writer = logOf([stage('fuse', '2', [['roof', state]])]);
      writer.noteInput('roof', 0);
      await writer.save(channel, position, 30);
    }
    const fuse = stage('fuse', '2');
    const heir = logOf([fuse]);
    await heir.restore(channel, null, async () => 600);
    expect([log.length, fuse.states.get('roof'), heir.holds('roof', 499), heir.holds('roof', 500)]).toEqual([
      2,
      'alarmed',
      true,
      false,
    ]);
  });
});
