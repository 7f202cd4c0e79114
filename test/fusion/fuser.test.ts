import fc from 'fast-check';
import { expect, it } from 'vitest';
import { noOutputs } from '../../src/domain/outputs.ts';
import { defaultsOf } from '../../src/domain/parameters.ts';
import { newFrame, newSite, newVote } from '../../src/domain/records.ts';
import { fuse, startFuser } from '../../src/fusion/fuser.ts';
import { fusionParameters } from '../../src/fusion/rules.ts';

const rules = {
  ...defaultsOf(fusionParameters),
  learned: new Set(['model', 'other-model']),
  shadow: new Set(['trial']),
};

const vote = (detector, weight, cause, more = {}) =>
  newVote({ detector, check: 'check', aspect: 'signal', statistic: 2, threshold: 1, unit: '', weight, cause, ...more });
const clear = (cast) => ({ ...cast, statistic: 0 });
const abstaining = (cast) => ({ ...cast, abstains: 'no data' });
const times = (count, ...votes) => Array.from({ length: count }, () => votes);

/** One frame a second. A vote with `failure` stands for a missing ballot, and the word `accept` for that record. */
function fuseAll(seconds) {
  const state = startFuser();
  const outputs = noOutputs();
  seconds.forEach((votes, index) => {
    const control = votes === 'accept' ? 'accept' : null;
    const frame = newFrame({
      device: 'a',
      kind: 'receiver',
      index,
      session: '',
      sequence: index,
      timeS: index,
      stepS: 1,
      intervalS: 1,
      site: newSite(),
      control,
    });
    const ballots = (control ? [] : votes).map(({ failure = null, ...cast }) => ({
      device: 'a',
      frameIndex: index,
      detector: cast.detector,
      votes: failure ? [] : [cast],
      failure,
    }));
    fuse(state, { frame, ballots }, rules, outputs);
  });
  return outputs;
}

const story = (seconds) =>
  fuseAll(seconds).alerts.map((line) => (line.state === 'resolved' ? 'resolved' : `${line.severity} ${line.cause}`));
const badClock = vote('clock', 'decisive', 'time_fault', { aspect: 'time' });
const jamming = vote('power', 'sufficient', 'jamming');

it('a healthy position does not outvote a bad clock', () => {
  const healthy = ['a', 'b', 'c'].map((name) =>
    clear(vote(name, 'decisive', 'position_fault', { aspect: 'position' })),
  );
  const { alerts, statuses } = fuseAll([[...healthy, badClock]]);
  expect(alerts).toMatchObject([{ severity: 'critical', cause: 'time_fault', affects: ['time'] }]);
  expect(statuses[0].trust).toEqual({ position: 'trusted', time: 'untrusted', signal: 'unknown' });
});

it('a learned model alone is never critical, and two of them do not corroborate each other', () => {
  expect(story([[vote('model', 'decisive', 'spoofing')]])).toEqual(['warning spoofing']);
  expect(story([[vote('model', 'supporting', 'spoofing'), vote('other-model', 'supporting', 'spoofing')]])).toEqual([]);
  expect(story([[vote('model', 'supporting', 'spoofing'), vote('power', 'supporting', 'spoofing')]])).toEqual([
    'warning spoofing',
  ]);
});

it('a shadow detector changes no alert, and shows in the status', () => {
  const { alerts, statuses } = fuseAll([[vote('trial', 'decisive', 'spoofing')]]);
  expect(alerts).toEqual([]);
  expect(statuses[0].votes).toMatchObject([{ detector: 'trial' }]);
});

it('only clear votes resolve an alert: not abstentions, and not missing ballots', () => {
  expect(story([[jamming], ...times(100, abstaining(jamming))])).toEqual(['warning jamming']);
  expect(story([[jamming], ...times(100, { ...jamming, failure: 'threw' })])).toEqual(['warning jamming']);
  expect(story([[jamming], ...times(50, clear(jamming))])).toEqual(['warning jamming', 'resolved']);
});

it('a jammer that pauses keeps one alert', () => {
  const burst = [...times(5, jamming), ...times(35, clear(jamming))];
  expect(story([...burst, ...burst, ...times(60, clear(jamming))])).toEqual(['warning jamming', 'resolved']);
});

const inNats = (detector, statistic, more = {}) =>
  vote(detector, 'sufficient', 'spoofing', { statistic, threshold: 16, unit: 'nats', ...more });

it('weak evidence adds up across families, and not within one or across causes', () => {
  expect(story([[inNats('power', 10), inNats('clock', 10)]])).toEqual(['warning spoofing']);
  expect(story([[inNats('power', 9), inNats('clock', 9)]])).toEqual([]);
  expect(story([[inNats('power', 15), inNats('pattern', 15, { family: 'power' })]])).toEqual([]);
  expect(story([[inNats('power', 15), inNats('clock', 15, { cause: 'jamming' })]])).toEqual([]);
  expect(story([[inNats('model', 10), inNats('clock', 10)]])).toEqual([]);
  expect(story([[inNats('model', 14), inNats('clock', 10)]])).toEqual(['warning spoofing']);
});

it('silence corroborates nothing: a hint does not outlast ballots that are missing', () => {
  const missing = { ...inNats('power', 0), failure: 'late' };
  expect(story([[inNats('power', 12)], ...times(30, missing), [inNats('clock', 12)]])).toEqual([]);
});

it('a shadow detector that throws changes no trust', () => {
  const { statuses } = fuseAll([[clear(badClock), { ...vote('trial', 'decisive', 'spoofing'), failure: 'threw' }]]);
  expect(statuses[0]).toMatchObject({ trust: { time: 'trusted' }, missingDetectors: ['trial'] });
});

const beating = inNats('power', 20, { latches: true });
const timeError = (error) => inNats('clock', 20, { aspect: 'time', weight: 'decisive', latches: true, error });
const timeBack = { ...clear(timeError(null)), returned: true };

it('a forgery that falls quiet stays open until the true signals return', () => {
  const quiet = [[beating], ...times(600, clear(beating))];
  expect(story(quiet)).toEqual(['warning spoofing']);
  const pulled = [...quiet, ...times(30, clear(beating), timeError(2e-6))];
  expect(story([...pulled, ...times(30, clear(beating), timeBack)]).at(-1)).toBe('resolved');
});

it('an error that the spoofer leads back is no return of the true signals', () => {
  const ledBack = Array.from({ length: 100 }, (_, second) => [clear(beating), timeError(1e-6 * (100 - second))]);
  expect(story([[beating], ...ledBack, ...times(200, clear(beating), timeBack)]).at(-1)).toBe('critical spoofing');
});

it('severity does not fall while the error stands, and the figures are current', () => {
  const shrunk = { ...timeError(3e-7), weight: 'sufficient' };
  const { alerts, statuses } = fuseAll([[timeError(2e-6)], [timeError(5e-6)], ...times(60, shrunk)]);
  expect(alerts).toMatchObject([{ severity: 'critical', timeErrorS: 2e-6 }]);
  expect(statuses.at(-1).alert).toMatchObject({ severity: 'critical', timeErrorS: 3e-7, peakTimeErrorS: 5e-6 });
});

it('a wrong position that outlives jamming is spoofing, under the same id', () => {
  const wrong = vote('site', 'decisive', 'position_fault', { aspect: 'position' });
  const seconds = [...times(5, jamming), ...times(40, clear(jamming), wrong)];
  expect(story(seconds)).toEqual(['warning jamming', 'critical jamming', 'critical spoofing']);
  expect(new Set(fuseAll(seconds).alerts.map(({ id }) => id)).size).toBe(1);
});

it('a fault with a known innocent cause does not become an attack', () => {
  expect(story([[{ ...badClock, explained: true }, vote('power', 'supporting', 'spoofing')]])).toEqual([
    'critical time_fault',
  ]);
});

it('loss of fix is jamming only beside signs of interference', () => {
  const loss = vote('loss', 'sufficient', 'signal_loss');
  expect(story([[loss, vote('vendor', 'flag', 'jamming')]])).toEqual(['warning signal_loss']);
  expect(story([[loss, vote('gain', 'supporting', 'jamming')]])).toEqual(['warning jamming']);
});

it('an operator can accept the present state', () => {
  const { alerts } = fuseAll([[badClock], 'accept']);
  expect(alerts[1]).toMatchObject({ state: 'resolved', summary: expect.stringContaining('accepted') });
});

it('whatever the votes, a device has one open alert, and each line changes it', () => {
  const anyVote = fc
    .tuple(
      fc.constantFrom('power', 'clock', 'model'),
      fc.constantFrom('flag', 'supporting', 'sufficient', 'decisive'),
      fc.constantFrom('spoofing', 'jamming', 'time_fault', 'signal_loss'),
      fc.constantFrom((cast) => cast, clear, clear, abstaining),
    )
    .map(([detector, weight, cause, change]) => change(vote(detector, weight, cause)));
  const stretches = fc.array(
    fc.tuple(fc.integer({ min: 1, max: 25 }), fc.uniqueArray(anyVote, { selector: (cast) => cast.detector })),
  );
  fc.assert(
    fc.property(stretches, (parts) => {
      let open = null;
      for (const line of fuseAll(parts.flatMap(([count, votes]) => times(count, ...votes))).alerts) {
        expect(line).toMatchObject(
          open ? { id: open.id, revision: open.revision + 1 } : { state: 'firing', revision: 0 },
        );
        if (open && line.state === 'firing')
          expect([line.cause, line.severity]).not.toEqual([open.cause, open.severity]);
        open = line.state === 'firing' ? line : null;
      }
    }),
    { seed: 1, numRuns: 200 },
  );
});

it('an alarm does not date from an earlier, unrelated warning', () => {
  const lost = vote('signal-loss', 'sufficient', 'signal_loss');
  const forged = vote('clock', 'decisive', 'spoofing', { aspect: 'time' });
  const { alerts } = fuseAll([...times(50, lost), ...times(3, clear(lost)), [clear(lost), forged]]);
  expect(alerts.map(({ cause, onsetS }) => [cause, onsetS])).toEqual([
    ['signal_loss', 0],
    ['spoofing', 53],
  ]);
});

it('an open alert no longer states what its check has stopped finding', () => {
  const lost = vote('signal-loss', 'sufficient', 'signal_loss', { finding: 'there is no fix' });
  const { statuses } = fuseAll([...times(5, lost), ...times(2, clear(lost))]);
  expect(statuses.map(({ alert }) => alert.summary)).toEqual([
    'Signal loss on a: there is no fix.',
    'Signal loss on a: its checks have cleared, and it ends if they stay clear.',
  ]);
});
