import { spawnSync } from 'node:child_process';
import { readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { recordToJson } from '../../../src/formats/jsonl/write.ts';
import { eventually } from '../../sinks/support.ts';
import { movedAntenna } from '../../support/attacked-fleet.ts';
import { scratchFile } from '../../support/files.ts';
import { serve, startProcess, startWatch, until } from '../../support/live.ts';
import { describeWith, program } from '../../support/needs.ts';
import { bin, fixwatch, jsonLines, scratchFolder } from '../../support/pipeline.ts';
import { nmeaLog } from '../../support/receiver-messages.ts';

const textOf = (records) => records.map((record) => `${recordToJson(record)}\n`).join('');
const [clean, spoofed] = [90, 130].map((durationS) => textOf(movedAntenna('roof', durationS)));
const limited = (limit, args) => ['-c', `ulimit ${limit}; exec "$@"`, 'bash', process.execPath, bin, ...args];

async function get(watch, path) {
  const response = await fetch((await eventually(() => /http:\S+/.exec(watch.stderr)[0])) + path);
  return { status: response.status, text: await response.text() };
}

async function alarmedWatch(state) {
  const source = `tcp://127.0.0.1:${await serve((socket, count) => count === 1 && socket.write(spoofed))}`;
  const args = ['--state', state, '--port', '0', source];
  const watch = startWatch(args);
  await until(() => watch.stdout.includes('critical'));
  return { watch, args };
}

it('a recording that is watched again changes nothing, however it comes', () => {
  const watch = (state, source, input = undefined) =>
    fixwatch(['watch', '--json', '--state', state, source], { input });
  const state = scratchFolder();
  const long = nmeaLog(1200);
  const file = scratchFile('stdin', long);
  for (const again of [[file], [file], [scratchFile('stdin.gz', gzipSync(long))], ['-', long]])
    expect(watch(state, ...again)).toMatchObject({ status: 0, stdout: '' });

  const [other, attacked] = [scratchFolder(), scratchFile('rx.jsonl', spoofed)];
  expect(watch(other, attacked)).toMatchObject({ status: 1, stdout: expect.stringContaining('critical') });
  expect(watch(other, attacked)).toMatchObject({ status: 1, stdout: '' });
});

it('a replay that is killed and run again gives the lines of an unbroken one, each once', async () => {
  const records = ['a', 'b'].flatMap((device, index) =>
    movedAntenna(device, 130).map((record) => ({ ...record, receivedAtMs: 1000 * (200 * index + record.sequence) })),
  );
  const file = scratchFile('rx.jsonl', textOf(records));
  const state = scratchFolder();
  const killed = startWatch(['--state', state, `file:${file}?speed=150`]);
  await until(() => killed.stdout.includes('critical'));
  await killed.stop('SIGKILL');
  const { stdout } = fixwatch(['watch', '--json', '--state', state, file]);
  expect(killed.stdout + stdout).toBe(fixwatch(['watch', '--json', file]).stdout);
});

it("after a crash and a step back of the host's clock, it starts with its alarm", async () => {
  const state = scratchFolder();
  const { watch, args } = await alarmedWatch(state);
  await watch.stop('SIGKILL');
  const tomorrow = new Date(Date.now() + 86_400_000);
  for (const name of readdirSync(state)) utimesSync(join(state, name), tomorrow, tomorrow);
  const next = startWatch(args);
  await until(() => next.stderr !== '');
  expect(next.stderr).toContain('Console');
  expect((await get(next, '/metrics')).text).toMatch(/^fixwatch_alerts_open\{.*critical.*\} 1$/m);
});

it('it outlives SIGHUP, and keeps a second watch out of its folder', async () => {
  const { watch, args } = await alarmedWatch(scratchFolder());
  watch.child.kill('SIGHUP');
  const second = startWatch(args);
  await until(() => second.child.exitCode !== null && second.stderr !== '');
  expect([second.child.exitCode, second.stderr]).toEqual([2, expect.stringContaining('another fixwatch')]);
  expect([(await get(watch, '/healthz')).status, await watch.stop()]).toEqual([200, 0]);
});

describeWith([program('bash'), program('prlimit')], 'under limits', () => {
  it('it restarts on a disk that takes nothing, shows that in a metric, and saves once there is room', async () => {
    const { watch, args } = await alarmedWatch(scratchFolder());
    await watch.stop();
    const full = startProcess('bash', limited('-S -f 0', ['watch', ...args]));
    const metrics = async () => (await get(full, '/metrics')).text;
    expect(await metrics()).toMatch(/^fixwatch_alerts_open\{.*critical.*\} 1$/m);
    expect(await metrics()).toMatch(/^fixwatch_state_saved 0$.*^fixwatch_state_save_failures_total [1-9]/ms);
    spawnSync('prlimit', ['--pid', String(full.child.pid), '--fsize=unlimited']);
    await eventually(async () => expect(await metrics()).toMatch(/^fixwatch_state_saved 1$/m));
    expect(fixwatch(['accept', 'roof', ...args.slice(0, 2)]).status).toBe(0);
  });

  it('`scan` works within a limit on address space', () => {
    const args = ['scan', '--json', scratchFile('rx.jsonl', spoofed)];
    const { stdout } = fixwatch(args);
    expect(spawnSync('bash', limited('-v 4000000', args), { encoding: 'utf8' })).toMatchObject({ status: 1, stdout });
  });

  it('`watch` stops with the process that was started, however that ends', async () => {
    const args = ['watch', '--state', scratchFolder(), '--port', '0', `tcp://127.0.0.1:${await serve(() => {})}`];
    for (const [signal, status] of [
      ['SIGKILL', null],
      ['SIGTERM', 0],
    ]) {
      const watch = startProcess('bash', limited('-v 4000000', args));
      expect((await get(watch, '/healthz')).status).toBe(200);
      expect(await watch.stop(signal)).toBe(status);
    }
  });
});

it('no name steers the terminal, and JSON keeps its value', () => {
  const device = 'a\u202eb\u009b31mc\u2066d\u001b[2J';
  const file = scratchFile('rx.jsonl', textOf(movedAntenna(device)));
  const commands = [['scan'], ['scan', '--json'], ['watch'], ['watch', '--json'], ['decode'], ['doctor']];
  const results = commands.map((command) => fixwatch([...command, file]));
  for (const { stdout, stderr } of [...results, fixwatch(['scan', '--topology', device, file])]) {
    expect(stdout + stderr).toContain('a\\u202eb\\u009b31m');
    expect(stdout + stderr).not.toMatch(/(?!\n)[\p{Cc}\p{Bidi_Control}]/u);
  }
  expect(jsonLines(results[1].stdout)[0].devices).toEqual([device]);
});

it('names that differ in half a surrogate pair have a series each', async () => {
  const text = ['rx\\ud800', 'rx\\ud801'].map((name) => clean.replaceAll('"roof"', `"${name}"`)).join('');
  const watch = startWatch(['--port', '0', `tcp://127.0.0.1:${await serve((socket) => socket.write(text))}`]);
  await eventually(async () => {
    const series = (await get(watch, '/metrics')).text.match(/^fixwatch_device_record_age_seconds\{.*\}/gm);
    expect(new Set(series).size).toBe(2);
  });
});
