import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { serve, startProcess, startWatch, until } from '../../support/live.ts';
import { bin, jsonLines, scratchFolder } from '../../support/pipeline.ts';
import { nmeaEpoch } from '../../support/receiver-messages.ts';

/** A receiver that sends a second of NMEA every 20 ms, and counts its connections. */
async function receiver(name) {
  const state = { connections: 0, open: 0, url: '' };
  const port = await serve((socket) => {
    state.connections++;
    state.open++;
    let second = 0;
    const timer = setInterval(() => socket.write(nmeaEpoch(second++).join('')), 20);
    socket.resume().on('close', () => {
      state.open--;
      clearInterval(timer);
    });
  });
  state.url = `tcp://127.0.0.1:${port}#${name}`;
  return state;
}

it('reloads the sources and the inventory on SIGHUP with no gap, and a bad file changes nothing', async () => {
  const [roof, mast, old] = await Promise.all(['roof', 'mast', 'old'].map(receiver));
  const [topology, inventory, capture] = ['t.yaml', 'i.yaml', 'c.jsonl'].map((name) => join(scratchFolder(), name));
  const list = (urls, more = {}) => writeFileSync(topology, JSON.stringify({ inventory, sources: urls, ...more }));
  const of = (name) =>
    jsonLines(existsSync(capture) ? readFileSync(capture, 'utf8').replace(/[^\n]*$/, '') : '').filter(
      ({ device }) => device === name,
    );
  list([roof.url, old.url]);
  writeFileSync(inventory, 'devices: { roof: { site: east } }');
  const state = scratchFolder();
  const watch = startWatch(['--topology', topology, '--state', state, '--record', capture]);
  async function hangUp() {
    const before = watch.stderr.length;
    watch.child.kill('SIGHUP');
    await until(() => /SIGHUP.*\n/.test(watch.stderr.slice(before)));
    return watch.stderr.slice(before);
  }
  await until(() => of('roof').length > 3 && of('old').length > 3);

  list([roof.url, mast.url]);
  for (const [text, cause] of [
    ['devices: { roof: { sit: west } }', 'unknown key "sit"'],
    ['', 'is empty'],
  ]) {
    writeFileSync(inventory, text);
    expect(await hangUp()).toMatch(new RegExp(`nothing has changed.*${cause}`));
  }
  const now = { from: new Date(Date.now() - 1000), to: new Date(Date.now() + 600_000), reason: 'new cable' };
  writeFileSync(inventory, JSON.stringify({ devices: { roof: { site: 'west', maintenance: [now] } } }));
  list([roof.url, 'tpc:/typo']);
  expect(await hangUp()).toContain('nothing has changed');
  expect([mast.connections, old.open, watch.stdout]).toEqual([0, 1, '']);

  list([roof.url, mast.url], { fusion: { clearS: 5 } });
  expect(await hangUp()).toContain('1 sources started, 1 stopped; restart to apply the changes to: fusion');
  await until(() => of('mast').length > 3 && old.open === 0 && watch.stdout.endsWith('\n'));
  writeFileSync(inventory, 'devices: { roof: { site: west } }');
  await hangUp();
  await until(() => watch.stdout.includes('resolved'));
  const ask = (...args) => startProcess(process.execPath, [bin, ...args, '--state', state]);
  ask('maintenance', 'mast', '--for', '1h30m', '--by', 'field team');
  await until(() => watch.stdout.includes('field team'));
  ask('maintenance', 'mast', '--end');
  await until(() => watch.stdout.includes('mast has ended'));
  expect(await watch.stop()).toBe(0);

  expect(jsonLines(watch.stdout)).toMatchObject([
    { state: 'firing', site: 'west', maintenance: { reason: 'new cable' } },
    { state: 'resolved', cause: 'maintenance' },
    { state: 'firing', devices: ['mast'], maintenance: { by: 'field team' } },
    { state: 'resolved', devices: ['mast'] },
  ]);
  const seconds = of('roof').map(({ gnssTime }) => Date.parse(gnssTime) / 1000);
  expect(seconds).toEqual(seconds.map((_, index) => seconds[0] + index));
  expect([roof.connections, of('old').at(-1).control]).toEqual([1, 'end']);
});
