import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readTables } from '../../src/training/sources/tables.ts';
import { loadTensorflow } from '../../src/training/tensorflow.ts';
import { describeWith } from '../support/needs.ts';
import { fixwatch, scratchFolder } from '../support/pipeline.ts';
import { tableRows, writeTable } from './tables.ts';

const quickGrid = ['--cost', '10', '--gamma', '0.1,30'];
const byRun = ['--group', 'run', '--folds', '2'];

function trainOn(rows, method, options, folder = scratchFolder()) {
  const out = join(folder, 'model');
  const result = fixwatch([
    'train',
    method,
    writeTable(folder, 'table.csv', rows),
    '--label',
    'label',
    '--out',
    out,
    ...options,
  ]);
  const read = (name) => readFileSync(join(out, name), 'utf8');
  const scores = result.stdout
    .split('\n')
    .slice(2, 4)
    .map((line) => line.split('|').slice(2).map(Number));
  return { ...result, out, read, manifest: () => JSON.parse(read('manifest.json')), accuracy: scores[0]?.[0], scores };
}

describe('c-svm on a table', () => {
  it('writes weights, preprocessing and a card with its plots, the same for the same seed', () => {
    const [first, second] = [1, 2].map(() =>
      trainOn(tableRows(), 'c-svm', [...byRun, '--drop', 'clock', '--max-vectors', '8', '--budget', '0.05']),
    );
    expect(first.accuracy).toBeGreaterThan(0.8);
    expect(first.manifest()).toEqual(second.manifest());
    expect(first.manifest().features).toEqual(['power', 'spread']);
    expect(JSON.parse(first.read('svm.json')).vectors).toHaveLength(8);
    const plots = [...first.read('README.md').matchAll(/\((.+\.svg)\)/g)].map(([, name]) => first.read(name));
    expect(plots).toHaveLength(5);
    for (const plot of plots) expect(plot).not.toMatch(/NaN|undefined|Infinity/);
  });

  it('is fooled by a clock when rows are mixed and not when recordings are held out, and names the column', () => {
    const rows = tableRows({ strength: 0 }).map(({ clock, run, label }) => ({ clock, run, label }));
    const mixed = trainOn(rows, 'c-svm', [...quickGrid, '--group', 'run', '--split', 'rows']);
    expect(mixed.stdout).toContain('10 folds of mixed rows');
    expect(mixed.accuracy).toBeGreaterThan(0.95);
    expect(mixed.stderr).toContain('column "clock" alone gives the label away');
    expect(trainOn(rows, 'c-svm', [...quickGrid, '--group', 'run']).accuracy).toBeLessThan(0.65);
  });

  it('lowers the threshold as the budget grows, and keeps the budget on a source that it never saw', () => {
    const folder = scratchFolder();
    const other = writeTable(folder, 'other.csv', tableRows({ seed: 2, strength: 1, perRun: 200 }));
    const [strict, loose] = ['0.02', '0.3'].map((budget) =>
      trainOn(tableRows({ strength: 1, perRun: 100 }), 'c-svm', [
        ...byRun,
        '--cost',
        '1',
        '--gamma',
        '0.1',
        '--drop',
        'clock',
        '--budget',
        budget,
        '--validate',
        other,
      ]),
    );
    expect(strict.manifest().settings.threshold).toBeGreaterThan(loose.manifest().settings.threshold);
    expect(strict.scores[1][4]).toBeLessThan(0.05);
    expect(loose.scores[1][4]).toBeGreaterThan(0.15);
  });

  it('says what it does with constant, text and empty cells, and with a single recording', () => {
    const rows = tableRows().map((row, index) => ({
      ...row,
      power: ['', 'oops'][index] ?? row.power,
      '<b>gain</b>': 7,
    }));
    const { status, stderr, read } = trainOn(rows, 'c-svm', [...quickGrid, '--folds', '2']);
    expect(status).toBe(0);
    expect(stderr).toContain('columns of text or of empty cells are left out: run');
    expect(stderr).toContain("get their column's mean: power (2, text on line 3)");
    expect(stderr).toContain('constant columns are left out: <b>gain</b>');
    expect(stderr).toContain('too few recordings');
    expect(read('README.md') + read('correlations.svg')).not.toContain('<b>');
  });
});

describe('bad input', () => {
  it.each([
    ['one class', tableRows().filter(({ label }) => label), [], 'only one class'],
    ['too few rows', tableRows({ perRun: 2 }), [], 'too few rows: 8 clean and 8 of attacks'],
    ['labels of unknown meaning', tableRows().map((row) => ({ ...row, label: 'AB'[row.label] })), [], 'the label "'],
    ['a misspelt column', tableRows(), ['--drop', 'clokc'], 'no column "clokc"'],
    ['only constant columns', tableRows().map(({ label }) => ({ gain: 1, label })), [], 'no column varies'],
    ["another method's option", tableRows(), ['--epochs', '3'], '--epochs does not apply to c-svm'],
  ])('%s is refused with its cause', (_, rows, options, message) => {
    const { status, stderr, out } = trainOn(rows, 'c-svm', options);
    expect([status, existsSync(out)]).toEqual([2, false]);
    expect(stderr).toContain(message);
  });

  it('leaves an existing model as it was, and never replaces other files', () => {
    const folder = scratchFolder();
    const good = trainOn(tableRows(), 'c-svm', [...byRun, ...quickGrid], folder);
    const before = good.manifest();
    expect(trainOn(tableRows({ perRun: 2 }), 'c-svm', [], folder).status).toBe(2);
    writeFileSync(join(good.out, 'notes.txt'), 'mine');
    expect(trainOn(tableRows(), 'c-svm', [], folder).stderr).toContain('holds notes.txt');
    expect(good.manifest()).toEqual(before);
    expect(readdirSync(folder)).toEqual(['model', 'table.csv']);
  });

  it('a table saved by a spreadsheet reads as the plain one', async () => {
    const folder = scratchFolder();
    const plain = writeTable(folder, 'plain.csv', tableRows());
    const text = readFileSync(plain, 'utf8')
      .toUpperCase()
      .replaceAll(',', ';')
      .replaceAll('.', ',')
      .replaceAll('\n', '\r\n');
    writeFileSync(join(folder, 'saved.csv'), `\uFEFFField trial\r\n\r\n${text};;;;\r\n`);
    const [one, other] = await readTables([[plain], [join(folder, 'saved.csv')]], { label: 'label' }, () => {});
    expect([other.series[0].values, other.labels]).toEqual([one.series[0].values, one.labels]);
  });
});

function trainsThrough(backend, window) {
  it('trains a PCA-CNN-LSTM, the same for the same seed', () => {
    const options = [
      ...byRun,
      '--drop',
      'clock',
      '--backend',
      backend,
      '--epochs',
      '3',
      '--batch',
      '32',
      '--window',
      window,
    ];
    const rows = tableRows().filter(({ label }, index) => label === 0 || index % 2);
    const [first, second] = [1, 2].map(() => trainOn(rows, 'cnn-lstm', options));
    expect(first.accuracy, first.stderr).toBeGreaterThan(0.8);
    expect(first.read('README.md')).toMatch(new RegExp(`backend +\\| ${backend}`));
    expect(first.manifest()).toEqual(second.manifest());
  });
}

const nativeLoads = await loadTensorflow(['native']).then(Boolean, () => false);
describeWith([() => (nativeLoads ? null : 'tfjs-node (run scripts/link-tensorflow.sh)')], 'through tfjs-node', () =>
  trainsThrough('native', '2'),
);
describe('through the wasm fallback', () => trainsThrough('wasm', '1'));
describe('through plain JavaScript', () => trainsThrough('plain', '1'));
