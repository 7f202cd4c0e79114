import { execFileSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { masks, wanderOf } from '../../src/site/wander.ts';
import { readAll } from '../../src/sources/recording.ts';
import { describeWith, python, pythonModules, recording, recordings } from '../support/needs.ts';

it('lets no window span a gap', () => {
  const timesS = [0, 1, 2, 3, 100, 101, 102];
  expect(wanderOf({ timesS, offsetsS: [0, 1, 2, 3, 50, 51, 52] })).toEqual([
    { tauS: 1, mtieS: 1, tdevS: 0 },
    { tauS: 2, mtieS: 2, tdevS: null },
  ]);
});

it('has the corners of the masks of G.8272', () => {
  const inNs = (name, measure, tausS) => tausS.map((tauS) => Math.round(1e9 * masks[name](tauS)[measure]));
  expect(inNs('PRTC-A', 'mtieS', [1, 273, 1e4])).toEqual([25, 100, 100]);
  expect(inNs('PRTC-B', 'mtieS', [1, 54.5, 1e4])).toEqual([25, 40, 40]);
  expect(inNs('PRTC-A', 'tdevS', [1, 100, 1000, 1e4])).toEqual([3, 3, 30, 30]);
  expect(inNs('PRTC-B', 'tdevS', [1, 100, 500, 1e4])).toEqual([1, 1, 5, 5]);
});

describeWith([recordings, pythonModules('allantools')], 'on 67 h against a hydrogen maser', () => {
  it('MTIE and TDEV are those of allantools', async () => {
    const file = recording('field/clocks/pps-gps-vs-hmaser-67h.csv.gz');
    const records = await readAll(file);
    const wander = wanderOf({
      timesS: records.map(({ gnssTimeMs }) => gnssTimeMs / 1000),
      offsetsS: records.map(({ clockOffset }) => clockOffset.offsetS),
    });
    const script = `import allantools, json, numpy, sys
phase = numpy.loadtxt(sys.argv[1], delimiter=",", skiprows=1)[:, 1]
taus = 2.0 ** numpy.arange(14)
print(json.dumps([list(measure(phase, taus=taus)[1]) for measure in (allantools.mtie, allantools.tdev)]))`;
    const [mtiesS, tdevsS] = JSON.parse(execFileSync(python, ['-c', script, file], { encoding: 'utf8' }));
    expect(wander).toHaveLength(14);
    wander.forEach(({ mtieS, tdevS }, octave) => {
      expect(mtieS / mtiesS[octave]).toBeCloseTo(1, 6);
      expect(tdevS / tdevsS[octave]).toBeCloseTo(1, 6);
    });
  }, 120_000);
});
