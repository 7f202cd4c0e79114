import { describe, expect, it } from 'vitest';
import { retire } from '../../src/runtime/retirement.ts';
import { chainedRole } from '../../src/runtime/tasks/input-roles.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { restoreSnapshot, snapshotOf, unpack } from '../../src/store/saved-state.ts';
import { compileTopology } from '../../src/topology/pipeline.ts';
import { loadTopology } from '../../src/topology/topology.ts';

const newPipeline = await compileTopology(loadTopology());
const records = [...simulateReceiver({ device: 'roof', profile: 'ublox', durationS: 700 })];
const epochs = records.filter(({ epoch }) => epoch !== null);

function worker({ settings = 'usual', hasTopic = true, after = null } = {}) {
  const written = [];
  const out = {
    replaying: false,
    hasTopic: () => hasTopic,
    emit: (topic, _, record) => topic === 'checkpoints' && written.push(record),
    observe() {},
  };
  const task = chainedRole(newPipeline, { settings, silentS: null, retireS: 1e9 }).start({ topic: 'observables' }, out);
  if (after) restoreSnapshot(task.stages, unpack(snapshotOf(after.stages, 'roof')));
  function judge(fromS, toS, firstOffset = fromS) {
    for (const [index, record] of epochs.slice(fromS, toS).entries())
      task.process([...task.admit([{ key: 'roof', offset: firstOffset + index, record }])]);
    return written.splice(0).map(({ offset, follows }) => ({ offset, follows }));
  }
  return { stages: task.stages, judge };
}

describe('checkpoints', () => {
  const [first, second, third] = worker().judge(0, 700);
  const movedAtS = second.offset + 10;

  function predecessor(options = {}) {
    const earlier = worker(options);
    earlier.judge(0, movedAtS);
    return earlier;
  }

  it('keep their turn when another worker takes over, but do not follow its own', () => {
    expect([first.follows, second.follows, third.follows]).toEqual([false, true, true]);
    const written = worker({ after: predecessor() }).judge(movedAtS, third.offset + 1);
    expect(written).toEqual([{ offset: third.offset, follows: false }]);
  });

  it.each([
    ['the settings have changed', { settings: 'other' }, movedAtS],
    ['their topic was missing', { hasTopic: false }, movedAtS],
    ['the input topic has been made anew', {}, 0],
  ])('are written within 20 s where %s', (_, before, firstOffset) => {
    const written = worker({ after: predecessor(before) }).judge(movedAtS, movedAtS + 22, firstOffset);
    expect(written).toMatchObject([{ follows: false }]);
  });

  it('leave nothing of a retired device, and begin anew with it', () => {
    const { stages, judge } = predecessor();
    retire(stages, 'roof');
    expect(snapshotOf(stages, 'roof')).toBeNull();
    expect(judge(movedAtS, movedAtS + 1)).toEqual([{ offset: movedAtS, follows: false }]);
  });
});
