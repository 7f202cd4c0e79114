import { expect, it } from 'vitest';
import { newFrame, newSite } from '../../src/domain/records.ts';
import { fuseRole } from '../../src/runtime/tasks/fuse-role.ts';
import { loadTopology } from '../../src/topology/topology.ts';

it.each([
  ['live frames', () => Date.now(), 6],
  ['a backlog', () => Date.now() - 3_600_000, 61],
  ['a recording', () => null, 61],
])(
  'the fuser gives up on the votes for %s after a bounded wait, and acts when it reads that back',
  (_, arrival, expectedS) => {
    const written = [];
    const out = { replaying: false, emit: (topic, key, record) => written.push({ topic, key, record }), observe() {} };
    const task = fuseRole(loadTopology()).start(null, out);
    const frames = [0, 1].map((index) =>
      newFrame({
        device: 'roof',
        kind: 'receiver',
        index,
        session: '',
        sequence: index,
        timeS: 5 * index,
        stepS: 5,
        intervalS: 5,
        site: newSite(),
        receivedAtMs: arrival(),
      }),
    );
    task.process(frames.map((frame) => ({ key: 'roof', record: { frame, ballot: null } })));
    let waitedS = 0;
    for (; written.length === 0 && waitedS < 100; waitedS++) task.tick(1);
    expect([waitedS, ...new Set(written.map(({ topic }) => topic))]).toEqual([expectedS, 'votes']);

    task.process(written.splice(0));
    const unknown = { trust: { time: 'unknown' }, missingDetectors: expect.arrayContaining(['link']) };
    expect(written).toMatchObject([0, 5].map((timeS) => ({ topic: 'status', record: { timeS, ...unknown } })));
  },
);
