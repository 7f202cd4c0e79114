import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { newAlert, newSegment } from '../../src/domain/records.ts';
import { answers } from '../../src/history/answers.ts';
import { HistoryStore } from '../../src/history/history-store.ts';
import { interferenceOf } from '../../src/history/interference.ts';
import { alertsOf, linesOf } from '../../src/history/lines.ts';
import { parseQuery } from '../../src/history/query.ts';
import { reportOf } from '../../src/history/report.ts';
import { seriesOfDevice } from '../../src/history/series.ts';
import { dayMs } from '../../src/history/tables.ts';
import { trustOf } from '../../src/history/trust.ts';
import { scratchFolder } from '../support/pipeline.ts';

const startMs = Date.UTC(2026, 0, 1);
const minuteMs = 60_000;
const all = (trust) => ({ position: trust, time: trust, signal: trust });
const at = (latitudeDeg, longitudeDeg) => ({ position: { latitudeDeg, longitudeDeg, altitudeM: null } });
const under = (cause, severity = 'warning') => ({ cause, severity, trust: all('untrusted') });

const minute = (number, given = {}) =>
  newSegment({
    device: 'roof',
    kind: 'receiver',
    fromMs: startMs + number * minuteMs,
    toMs: startMs + (number + 1) * minuteMs,
    timeS: 60 * number,
    trust: all('trusted'),
    ratios: { clock: 0.25 },
    ...given,
  });

const line = (id, revision, atMinute, given = {}) =>
  newAlert({
    id,
    revision,
    state: 'firing',
    severity: 'warning',
    cause: 'jamming',
    affects: [],
    devices: ['roof'],
    utcMs: startMs + atMinute * minuteMs,
    timeS: 0,
    onsetS: 0,
    summary: '',
    evidence: [],
    ...given,
  });

function storeOf(segments, lines = [], options = {}) {
  const warnings = [];
  const store = new HistoryStore({ keepDays: 400, maxMegabytes: 100, warn: (text) => warnings.push(text), ...options });
  onTestFinished(() => store.close());
  store.addLines(lines);
  for (const segment of segments) {
    store.addSegment(segment);
    store.commitIfFull();
  }
  store.commit();
  store.prune();
  return Object.assign(store, { warnings });
}

const idsOf = ({ database }, query = {}) => [...linesOf(database, query)].flat().map((each) => each.id + each.revision);

describe('the history', () => {
  it('orders the lines of one instant as they were given: an end before the next alert, and after its own start', () => {
    const ended = { state: 'resolved' };
    const lines = [
      line('z', 0, 0),
      line('z', 1, 1, ended),
      line('a', 0, 1, { onsetS: -99 }),
      line('a', 1, 1, { ...ended, onsetS: -99 }),
    ];
    expect(idsOf(storeOf([], lines.toReversed()))).toEqual(['z0', 'z1', 'a0', 'a1']);
  });

  it('gives the seconds that a plain count gives, whatever the order, repeats and unfinished copies of its segments', () => {
    const levels = fc.array(fc.constantFrom('trusted', 'untrusted', 'unknown', null), { minLength: 1, maxLength: 30 });
    const story = levels.chain((drawn) => {
      // Across a midnight.
      const segments = drawn.flatMap((level, index) => (level ? minute(1425.5 + index, { trust: all(level) }) : []));
      const copies = segments.flatMap((each) => [each, each, { ...each, toMs: each.fromMs + 5000 }]);
      const shuffled = fc.shuffledSubarray(copies, { minLength: copies.length });
      return fc.tuple(fc.constant(segments), shuffled, fc.nat(1800), fc.integer({ min: 1, max: 1800 }));
    });
    fc.assert(
      fc.property(story, ([segments, shuffled, fromS, lengthS]) => {
        const fromMs = startMs + 1425 * minuteMs + 1000 * fromS;
        const query = { device: 'roof', fromMs, toMs: fromMs + 1000 * lengthS };
        const store = storeOf([]);
        for (const [index, segment] of shuffled.entries()) {
          store.addSegment(segment);
          if (index % 3 === 0) store.commit();
        }
        const [database, inOrder] = [store.finish(), storeOf(segments).database];
        for (const name of ['trust', 'series', 'csv'])
          expect(answers[name](database, query)).toBe(answers[name](inOrder, query));
        const secondsOf = (level) =>
          segments
            .filter(({ trust }) => trust.time === level)
            .reduce(
              (sum, each) => sum + Math.max(0, Math.min(each.toMs, query.toMs) - Math.max(each.fromMs, fromMs)) / 1000,
              0,
            );
        const [trusted, untrusted] = ['trusted', 'untrusted'].map(secondsOf);
        const none = { trusted: 0, untrusted: 0, unchecked: lengthS };
        expect(trustOf(database, query).devices[0]?.seconds.time ?? none).toMatchObject({
          trusted,
          untrusted,
          unchecked: lengthS - trusted - untrusted,
        });
      }),
      { seed: 1, numRuns: 60 },
    );
  });

  it('finds lines by device, site, cause, place and time', () => {
    const store = storeOf(
      [],
      [
        line('c', 0, 3, { devices: ['roof', 'a"\n\0'], sites: ['north'], scope: 'area', ...at(-17, 179.9) }),
        line('a', 1, 4, { state: 'resolved', site: 'north', ...at(60, 25) }),
        line('a', 0, 1, { site: 'north', ...at(60, 25) }),
        line('b', 0, 2, { devices: ['roof-2'], cause: 'signal_loss' }),
        line('a', 0, 1),
      ],
    );
    const found = (text) => idsOf(store, parseQuery(text)).join();
    expect(found({})).toBe('a0,b0,c0,a1');
    expect(['roof', 'a"\n\0', 'a', ''].map((device) => found({ device }))).toEqual(['a0,c0,a1', 'c0', '', '']);
    expect(found({ site: 'north', offset: '1', limit: '1' })).toBe('c0');
    expect(found({ cause: 'signal-loss' })).toBe('b0');
    expect(['24,59,26,61', '179,-20,-179,0'].map((bbox) => found({ bbox }))).toEqual(['a0,a1', 'c0']);
    expect(found({ from: '2026-01-01T02:02 02:00', to: '2026-01-01 00:04' })).toBe('b0,c0');
    const open = alertsOf(store.database, { fromMs: startMs + 3.2 * minuteMs, toMs: startMs + 3.4 * minuteMs });
    expect(open.alerts.map(({ latest, endAtMs }) => [latest.id, endAtMs])).toEqual([
      ['c', null],
      ['b', null],
      ['a', startMs + 4 * minuteMs],
    ]);
  });

  it.each([
    [{ from: 'yesterday' }, /from: write it/],
    [{ to: '2026-02-30' }, /to: write it/],
    [{ from: '2026-01-02', to: '2026-01-02' }, /must be later/],
    [{ bbox: '1,2,3' }, /WEST,SOUTH/],
    [{ bbox: '0,5,1,4' }, /WEST,SOUTH/],
    [{ cause: 'rain' }, /signal-loss/],
    [{ cell: '0.015' }, /multiple/],
  ])('refuses the query %j', (text, message) => expect(() => parseQuery(text)).toThrow(message));

  it('thins a series to its worst moments, and marks a gap', () => {
    const minutes = Array.from({ length: 100 }, (_, number) => number).filter((number) => number < 40 || number >= 80);
    const { database } = storeOf(
      minutes.map((number) =>
        minute(number, number === 7 ? { cn0DbHz: 20, ratios: { clock: 3, site: 0 } } : { cn0DbHz: 45 }),
      ),
    );
    const { cn0DbHz, ratios, time } = seriesOfDevice(database, { device: 'roof', points: 5 });
    expect(cn0DbHz).toEqual([20, 45, null, 45]);
    expect(time).toEqual([0, 0, null, 0]);
    expect(Object.fromEntries(ratios)).toEqual({ clock: [3, 0.25, null, 0.25], site: [0, null, null, null] });
  });

  it('tells cells that were attacked, clean and not judged apart, and leaves out those never seen', () => {
    const { database } = storeOf([
      minute(0, at(60.005, 25.005)),
      minute(1, { ...at(60.005, 25.005), ...under('jamming') }),
      minute(2, at(60.015, 25.005)),
      minute(3, { ...at(60.025, 25.005), ...under('signal_loss') }),
      minute(4, { ...at(-0.005, -0.005), ...under('meaconing') }),
      minute(5, under('spoofing')),
    ]);
    const cells = (query) =>
      interferenceOf(database, query).cells.map((cell) => `${cell.southDeg} ${cell.westDeg} ${cell.state}`);
    expect(cells({})).toEqual(['-0.01 -0.01 spoofing', '60 25 jamming', '60.01 25 clean', '60.02 25 inconclusive']);
    expect(cells({ toMs: startMs + minuteMs })).toEqual(['60 25 clean']);
    expect(cells({ bbox: [24, 60.011, 26, 60.019] })).toEqual(['60.01 25 clean']);
    expect(interferenceOf(database, { cellDeg: 1, cause: 'jamming' }).cells).toMatchObject([
      { cleanS: 120, jammingS: 60, inconclusiveS: 60, devices: 1, firstAttackMs: startMs + minuteMs },
    ]);
  });

  it('reports the worst time error of the period, and not of the days that it cuts', () => {
    const { database } = storeOf([1e-6, 2e-8, 3e-8, 5e-6].map((timeErrorS, number) => minute(number, { timeErrorS })));
    const worstS = (query) => reportOf(database, query).standings[0].worstTimeErrorS;
    expect([worstS({}), worstS({ fromMs: startMs + minuteMs, toMs: startMs + 3 * minuteMs })]).toEqual([5e-6, 3e-8]);
  });
});

describe('retention', () => {
  const daysOf = ({ database }) =>
    trustOf(database, { device: 'roof' }).spans.map(({ fromMs }) => Math.floor((fromMs - startMs) / dayMs));

  it('keeps the last days that have data, even if a clock jumps years ahead, and every open alert', () => {
    const lines = [line('old', 0, 0), line('old', 1, 1, { state: 'resolved' }), line('open', 0, 2)];
    const lasting = [line('long', 0, 3), line('long', 1, 3 * 1440, { state: 'resolved' })];
    const segments = [0, 1, 2, 3, 3000].map((day) => minute(1440 * day));
    const store = storeOf(segments, [...lines, ...lasting], { keepDays: 3 });
    expect(daysOf(store)).toEqual([2, 3, 3000]);
    expect(idsOf(store)).toEqual(['open0', 'long0', 'long1']);
  });

  it('stays within its bound by dropping the oldest series first, and shrinks to a lower one', () => {
    const folder = scratchFolder();
    const megabytes = () => statSync(join(folder, 'history.db')).size / 1e6;
    const segments = Array.from({ length: 20 * 1440 }, (_, number) => minute(number));
    for (const [maxMegabytes, added] of [
      [2.5, segments],
      [1, []],
    ]) {
      const store = storeOf(added, [line('a', 0, 0), line('a', 1, 1, { state: 'resolved' })], { folder, maxMegabytes });
      expect(trustOf(store.database, {}).devices[0].seconds.time.trusted).toBe(20 * 86_400);
      expect(idsOf(store)).toHaveLength(2);
      const { timeS } = seriesOfDevice(store.database, { device: 'roof' });
      expect(1000 * timeS[0]).toBeGreaterThan(startMs + dayMs);
      expect(1000 * timeS.at(-1)).toBeGreaterThan(startMs + 19.9 * dayMs);
      store.close();
      expect(megabytes()).toBeLessThanOrEqual(maxMegabytes);
      expect(megabytes()).toBeGreaterThan(maxMegabytes / 2);
    }
  });

  it('holds its bound against a flood of alerts on one day', () => {
    const summary = 'x'.repeat(3000);
    const lines = Array.from({ length: 900 }, (_, number) =>
      line(`${number}-`, 0, number, { state: 'resolved', summary }),
    );
    const ids = idsOf(storeOf([minute(0)], lines, { maxMegabytes: 1 }));
    expect(ids.length).toBeLessThan(300);
    expect(ids.at(-1)).toBe('899-0');
  });
});

it('a damaged history is set aside and named, and a new one begins', () => {
  const folder = scratchFolder();
  const file = join(folder, 'history.db');
  storeOf([minute(0)], [], { folder }).close();
  writeFileSync(file, readFileSync(file).fill(7, 0, 200));
  const store = storeOf([], [line('a', 0, 0)], { folder });
  expect(store.warnings.join()).toMatch(/set aside/);
  expect(existsSync(`${file}.damaged`)).toBe(true);
  expect(idsOf(store)).toEqual(['a0']);
});
