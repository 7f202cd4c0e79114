import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchFile } from '../../support/files.ts';
import { freePort, serve, startProcess, startWatch, until } from '../../support/live.ts';
import { describeWith, program, programPath, python, pythonModules } from '../../support/needs.ts';
import { fixwatch, jsonLines, scratchFolder } from '../../support/pipeline.ts';
import { nmeaEpoch, nmeaLog } from '../../support/receiver-messages.ts';

/** A still receiver whose fix jumps by 18 km after 150 s. */
const jumping = Array.from({ length: 200 }, (_, second) =>
  nmeaEpoch(second, second < 150 ? {} : { latitude: '4817.0380' }).join(''),
).join('');

function recordedWatch(...args) {
  const capture = join(scratchFolder(), 'capture.jsonl');
  const lines = () => (existsSync(capture) ? jsonLines(readFileSync(capture, 'utf8').replace(/[^\n]*$/, '')) : []);
  return { watch: startWatch(['--record', capture, ...args]), fixes: () => lines().filter(({ fix }) => fix), lines };
}

it('alarms on a live feed, stops cleanly, and its capture replays to the same lines', async () => {
  const port = await serve((socket) => socket.write(jumping));
  const capture = join(scratchFolder(), 'capture.jsonl.gz');
  const watch = startWatch(['--fixed', '--record', capture, `tcp://127.0.0.1:${port}?silence=1#roof`]);
  const quiet = recordedWatch(`tcp://127.0.0.1:${await serve((socket) => socket.write(nmeaLog(3)))}?silence=1`);
  await until(() => watch.stdout.includes('critical') && quiet.watch.stdout.includes('silent'));
  expect([await watch.stop('SIGINT'), await quiet.watch.stop('SIGTERM')]).toEqual([0, 0]);
  expect(jsonLines(watch.stdout)[0]).toMatchObject({
    state: 'firing',
    devices: ['roof'],
    receivedAt: expect.any(String),
  });
  expect(fixwatch(['scan', '--json', capture])).toMatchObject({ status: 1, stdout: watch.stdout });
  expect(fixwatch(['watch', '--json', `file:${capture}?speed=50`])).toMatchObject({ status: 1, stdout: watch.stdout });
  expect(fixwatch(['watch', '--record', capture, capture])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('it exists'),
  });
});

it('remembers a device through a restart, and says when it does not come back', async () => {
  const port = await serve((socket, count) => count === 1 && socket.write(nmeaLog(3)));
  const state = scratchFolder();
  const capture = join(scratchFolder(), 'capture.jsonl');
  const first = startWatch(['--record', capture, `tcp://127.0.0.1:${port}#roof`], state);
  await until(() => existsSync(capture) && readFileSync(capture, 'utf8').includes('"sequence":2'));
  await first.stop();
  const second = startWatch([`tcp://127.0.0.1:${port}?silence=1#roof`], state);
  await until(() => second.stdout.endsWith('\n'));
  expect(jsonLines(second.stdout)).toMatchObject([{ cause: 'silent', devices: ['roof'] }]);
});

it('keeps its state when a source is added to the topology', async () => {
  const roof = `tcp://127.0.0.1:${await serve((socket, count) => count === 1 && socket.write(jumping))}#roof`;
  const mast = `tcp://127.0.0.1:${await serve(() => {})}#mast`;
  const state = scratchFolder();
  const topology = scratchFile('site.yaml', JSON.stringify({ fixed: true, sources: [roof] }));
  const first = startWatch(['--topology', topology], state);
  await until(() => first.stdout.includes('critical'));
  await first.stop();
  writeFileSync(topology, JSON.stringify({ fixed: true, sources: [roof, mast] }));
  const second = startWatch(['--topology', topology, '--port', '0'], state);
  await until(() => second.stderr.includes('/metrics'));
  const metrics = await (await fetch(`${/http:\S+/.exec(second.stderr)[0]}/metrics`)).text();
  expect(metrics).toMatch(/^fixwatch_alerts_open\{.*critical.*\} 1$/m);
});

it('keeps open alarms when sources are added, dropped or moved between watches', async () => {
  // Only the tower is heard again.
  const source = async (device) =>
    `tcp://127.0.0.1:${await serve((socket, count) => (count === 1 || device === 'tower') && socket.write(count === 1 ? jumping : nmeaLog(3)))}#${device}`;
  const [roof, mast, tower] = await Promise.all(['roof', 'mast', 'tower'].map(source));
  const state = scratchFolder();
  const topology = scratchFile('site.yaml', JSON.stringify({ fixed: true, fleet: { minDevices: 9 } }));
  async function alarmsOf(sources, count) {
    const watch = startWatch(['--topology', topology, '--port', '0', ...sources], state);
    await until(() => watch.stderr.includes('/metrics'));
    const alarms = async () => {
      const { cases } = await (await fetch(`${/http:\S+/.exec(watch.stderr)[0]}/api/fleet`)).json();
      return cases
        .map(({ latest }) => latest)
        .filter(({ state, severity }) => state === 'firing' && severity === 'critical');
    };
    await until(async () => (await alarms()).length >= count);
    return { watch, ids: Object.fromEntries((await alarms()).map(({ devices, id }) => [devices[0], id])) };
  }
  const apart = [await alarmsOf([roof], 1), await alarmsOf([mast], 1)];
  for (const { watch } of apart) await watch.stop();
  const together = await alarmsOf([roof, mast, tower], 3);
  expect(together.ids).toMatchObject({ ...apart[0].ids, ...apart[1].ids });
  await together.watch.stop();
  expect((await alarmsOf([roof, mast], 3)).ids).toEqual(together.ids);
  expect((await alarmsOf([tower], 1)).ids).toEqual({ tower: together.ids.tower });
});

it.each([
  [['watch', 'udpin:127.0.0.1:14550'], 'udp://:PORT'],
  [['decode', '.'], 'name a file in it'],
  [['scan', '--inventory', 'no-such.yaml', 'a'], 'check the path'],
])('%j says what to do', (args, advice) => {
  expect(fixwatch(args)).toMatchObject({ status: 2, stderr: expect.stringContaining(advice) });
});

it('replays a file to the lines of scan, and reads a pipe to its end', () => {
  const file = scratchFile('rx.nmea', jumping);
  const { stdout } = fixwatch(['scan', '--json', '--fixed', file]);
  expect(fixwatch(['watch', '--json', '--fixed', `file:${file}?speed=500`])).toMatchObject({ status: 1, stdout });
  expect(fixwatch(['watch', '--fixed', '-'], { input: jumping })).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('CRITICAL'),
  });
  expect(fixwatch(['watch', '-'], { input: 'hello\n' })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no data of a known format'),
  });
});

describeWith([program('gpsd'), program('gpsfake')], 'a real gpsd, fed by gpsfake', () => {
  it.each(['', '?raw'])('is read, and read again after its restart (gpsd://%s)', async (query) => {
    const port = await freePort('tcp');
    const { watch, fixes } = recordedWatch(`gpsd://127.0.0.1:${port}${query}#roof`);
    for (const latitude of ['4807.0380', '4807.0440']) {
      const log = Array.from({ length: 100 }, (_, second) => nmeaEpoch(second, { latitude }).join(''));
      const env = { ...process.env, GPSD_HOME: join(programPath('gpsd'), '..'), TMPDIR: scratchFolder() };
      const gpsfake = startProcess(
        programPath('gpsfake'),
        ['-q', '-c', '0.02', '-P', String(port), scratchFile('rx.log', log.join(''))],
        // gpsfake's own clean-up after SIGTERM sometimes waits for ever.
        { env, detached: true },
      );
      const latitudeDeg = 48 + Number(latitude.slice(2)) / 60;
      const whole = () =>
        fixes().filter(({ fix, signals }) => Math.abs(fix.latitudeDeg - latitudeDeg) < 1e-8 && signals.length === 14);
      await until(() => whole().length >= 3);
      expect(whole()[2]).toMatchObject({ device: 'roof', fix: { altitudeM: 545.4 } });
      await gpsfake.stop();
    }
    expect(await watch.stop()).toBe(0);
  });
});

describeWith([pythonModules('pymavlink')], 'pymavlink over UDP', () => {
  it('gives one device per system id whatever the source port, and silence while it is away', async () => {
    const port = await freePort('udp');
    const { watch, fixes } = recordedWatch(`udp://:${port}?silence=2#field`);
    const send = () => startProcess(python, [join(import.meta.dirname, 'send_mavlink.py'), String(port)]);
    const sender = send();
    await until(() => fixes().length >= 30);
    await sender.stop();
    await until(() => watch.stdout.split('"cause":"silent"').length > 2);
    const before = fixes().length;
    send();
    await until(() => fixes().length >= before + 6);
    expect(new Set(fixes().map(({ device, fix }) => `${device} ${fix.latitudeDeg}`))).toEqual(
      new Set(['field/1 47.001', 'field/2 47.002']),
    );
  });
});

describeWith([program('socat')], 'a pseudo-terminal as the serial port', () => {
  it('is read, unplugged, and read again', async () => {
    const path = join(scratchFolder(), 'ttyGPS');
    const { watch, fixes } = recordedWatch(`serial:${path}`);
    let second = 0;
    for (const wanted of [3, 6]) {
      const socat = startProcess('socat', ['-u', 'STDIN', `PTY,link=${path},rawer`]);
      const timer = setInterval(() => socat.child.stdin.write(nmeaEpoch(second++).join('')), 100);
      const before = fixes().length;
      await until(() => fixes().length >= before + wanted).finally(() => clearInterval(timer));
      await socat.stop();
      await until(() => watch.stderr.trimEnd().endsWith('trying again'));
    }
    expect(fixes().at(-1)).toMatchObject({ device: 'ttyGPS', fix: { satellites: 12 } });
    expect(watch.stderr.match(/reading NMEA.* at 115200 baud/g)).toHaveLength(2);
    expect(await watch.stop()).toBe(0);
  });

  it('tries the next baud rate when the bytes make no sense', async () => {
    const path = join(scratchFolder(), 'ttyGPS');
    const socat = startProcess('socat', ['-u', 'STDIN', `PTY,link=${path},rawer`]);
    const watch = startWatch([`serial:${path}`]);
    let second = 0;
    const next = () =>
      watch.stderr.includes('other baud rates') ? nmeaEpoch(second++).join('') : Buffer.alloc(50, 0xf8);
    const timer = setInterval(() => socat.child.stdin.write(next()), 100);
    await until(() => watch.stderr.includes('reading NMEA')).finally(() => clearInterval(timer));
    expect(watch.stderr).toContain('at 9600 baud');
  });
});

it('does not hold a gap in a recording that is poured into a pipe against its arrival', () => {
  const input = Array.from({ length: 300 }, (_, second) =>
    nmeaEpoch(second < 150 ? second : second + 600).join(''),
  ).join('');
  expect(fixwatch(['watch', '--json', '-'], { input })).toMatchObject({ status: 0, stdout: '' });
  expect(fixwatch(['watch', '--json', 'stdin:'], { input })).toMatchObject({ status: 0, stdout: '' });
});
