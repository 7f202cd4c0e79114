import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect, it } from 'vitest';
import { recordToJson } from '../../src/formats/jsonl/write.ts';
import { movedAntenna } from '../support/attacked-fleet.ts';
import { scratchFile } from '../support/files.ts';
import { eventually, launch } from '../support/kafka.ts';
import { fixwatch, jsonLines, scratchFolder } from '../support/pipeline.ts';

const site = '=cmd|<b>north</b>';

it('answers while `watch` runs, over HTTP and after it, and reports who accepted what', async () => {
  const [state, out] = [scratchFolder(), scratchFolder()];
  const inventory = scratchFile('inventory.yaml', JSON.stringify({ defaults: { site, fixed: true } }));
  const watch = launch(['watch', '--json', '--state', state, '--port', '0', '--inventory', inventory, '-']);
  watch.child.stdin.write(
    movedAntenna()
      .map((record) => `${recordToJson({ ...record, site: null })}\n`)
      .join(''),
  );
  await eventually(() => expect(watch.stdout).toMatch(/critical.*\n/));
  const history = (...args) => fixwatch(['history', '--state', state, ...args]);
  expect(jsonLines(history('--json').stdout)[0]).toEqual(jsonLines(watch.stdout)[0]);

  const accept = launch([
    'accept',
    'roof',
    '--state',
    state,
    '--by',
    '@night shift',
    '--reason',
    '<i>moved</i>, "mast"',
  ]);
  expect(await accept.exited).toBe(0);
  await eventually(() => expect(watch.stdout).toMatch(/resolved.*\n/));
  const get = async (path) => JSON.parse((await watch.get(path)).text);
  const { lines } = await get('/api/history?device=roof');
  expect(lines).toEqual(jsonLines(watch.stdout).slice(0, lines.length));
  expect(lines.map(({ state }) => state)).toContain('resolved');
  expect(await get('/api/history?limit=1')).toEqual({ lines: [lines[0]], more: true });
  expect((await get('/api/history/trust?device=roof')).spans.map(({ trust }) => trust.position)).toContain('untrusted');
  expect((await get('/api/history/series?device=roof')).cn0DbHz[0]).toBeGreaterThan(30);
  expect((await get('/api/interference')).cells.map(({ state }) => state)).toContain('spoofing');
  for (const bad of ['?devise=roof', '?from=noon', '/series', '/report?format=pdf', '?site=a&site=b'])
    expect((await watch.get(`/api/history${bad}`)).status).toBe(400);
  const page = (await watch.get('/api/history/report')).text;
  expect(page).toContain('&#60;i&#62;moved');
  expect(page).not.toMatch(/<[bi]>/);

  await watch.signal('SIGKILL');
  expect(history('--report', join(out, 'report.csv'), '--site', site).status).toBe(0);
  const rows = parse(readFileSync(join(out, 'report.csv')), { columns: true });
  expect(rows.slice(0, 4).map(({ record }) => record)).toEqual(['fleet', 'site', 'device', 'incident']);
  expect(rows.find(({ record }) => record === 'accepted')).toMatchObject({
    site: `'${site}`,
    cause: 'spoofing',
    by: "'@night shift",
    reason: '<i>moved</i>, "mast"',
  });
  expect(history('--json', '--device', 'mast')).toMatchObject({ status: 0, stdout: '' });

  // As if the crash had come between the two commits.
  for (const suffix of ['', '-wal', '-shm']) rmSync(join(state, `history.db${suffix}`), { force: true });
  expect(history('--json')).toMatchObject({ status: 2, stderr: expect.stringContaining('no history') });
  const again = launch(['watch', '--state', state, '--port', '0', '-']);
  const { cases } = JSON.parse((await again.get('/api/fleet')).text);
  expect(cases.map(({ latest }) => [latest.id, latest.state])).toContainEqual([lines[0].id, 'resolved']);
  expect(jsonLines(history('--json').stdout).slice(0, lines.length)).toEqual(lines);
});
