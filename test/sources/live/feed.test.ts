import { execFileSync } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { appendFileSync, renameSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { scratchFile } from '../../support/files.ts';
import { freePort, serve, startFeed, until } from '../../support/live.ts';
import { alertsOf, scratchFolder } from '../../support/pipeline.ts';
import { joined, msm7, nmeaEpoch, nmeaLog, noonMs } from '../../support/receiver-messages.ts';

const secondsOf = (feed) => feed.epochs().map(({ gnssTimeMs }) => (gnssTimeMs - noonMs) / 1000);

it('reconnects, and numbers the records of a device through it', async () => {
  const port = await serve((socket, count) => count <= 3 && socket.end(nmeaEpoch(count).join('')));
  const feed = startFeed([`tcp://127.0.0.1:${port}#roof`]);
  await until(() => feed.records.length === 3);
  expect(secondsOf(feed)).toEqual([1, 2, 3]);
  expect(feed.records).toMatchObject([0, 1, 2].map((sequence) => ({ device: 'roof', session: 'test', sequence })));
  expect(feed.records.every(({ monotonicS, receivedAtMs }) => monotonicS > 0 && receivedAtMs > noonMs)).toBe(true);
  expect(feed.notices).toContain(`tcp://127.0.0.1:${port}: the connection has ended; trying again`);
});

it('passes an epoch on when the link goes quiet, then times the device out, and one that never came', async () => {
  const port = await serve((socket) => socket.write(nmeaLog(2)));
  const inventory = scratchFile('inventory.yaml', 'devices:\n  roof: {site: oslo}\n  roof/2: {}\n');
  const feed = startFeed([`tcp://127.0.0.1:${port}?silence=1#roof`], { inventory });
  const silent = () => feed.records.filter(({ control }) => control === 'silence').map(({ device }) => device);
  await until(() => silent().length >= 2);
  expect(secondsOf(feed)).toEqual([0, 1]);
  expect(silent().sort()).toEqual(['roof', 'roof/2']);
  expect(feed.records[0].site.name).toBe('oslo');
});

it('times out a named source of a fixed antenna that never sends, and no other', async () => {
  const dead = await freePort();
  const many = await serve((socket) => socket.write('{"device":"a","uptimeS":1,"baroAltitudeM":2}\n'));
  const inventory = scratchFile('inventory.yaml', 'defaults: {fixed: true}');
  const urls = [`${dead}?silence=2#roof`, `${dead}?silence=1`, `${many}?silence=1#hub`];
  const [fixed, moving] = [{ inventory }, {}].map((options) =>
    startFeed(
      urls.map((url) => `tcp://127.0.0.1:${url}`),
      options,
    ),
  );
  const silentIn = (feed) =>
    new Set(feed.records.filter(({ control }) => control === 'silence').map(({ device }) => device));
  await until(() => silentIn(fixed).has('roof'));
  expect([...silentIn(fixed)].sort()).toEqual([fixed.records[0].device, 'roof']);
  expect(silentIn(moving).has('roof')).toBe(false);
});

it('reads 300 links at once', async () => {
  const port = await serve((socket) => socket.write(nmeaLog(2)));
  const feed = startFeed(Array.from({ length: 300 }, (_, index) => `tcp://127.0.0.1:${port}#rx${index}`));
  await until(() => feed.epochs().length === 600);
  expect(new Set(feed.epochs().map(({ device }) => device)).size).toBe(300);
});

it('holds a source back while the consumer is behind, and loses nothing', async () => {
  const lines = '{"uptimeS":1,"baroAltitudeM":2}\n'.repeat(60_000);
  const port = await serve((socket) => socket.write(lines));
  const sizes = [];
  const consume = () => {
    sizes.push(feed.records.length - sizes.reduce((sum, size) => sum + size, 0));
    return new Promise((resolve) => setTimeout(resolve, sizes.length === 1 ? 500 : 0));
  };
  const feed = startFeed([`tcp://127.0.0.1:${port}`], { consume });
  await until(() => feed.records.length === 60_000);
  expect(Math.max(...sizes)).toBeLessThan(10_000);
});

it("stops all sources with the consumer's error", async () => {
  const port = await serve((socket) => socket.write(nmeaLog(2)));
  const feed = startFeed([`tcp://127.0.0.1:${port}`], { consume: () => Promise.reject(new Error('broker gone')) });
  await expect(feed.done).rejects.toThrow('broker gone');
});

it('skips the devices past the limit of a link', async () => {
  const port = await serve((socket) =>
    socket.write(['a', 'b', 'c', 'a'].map((device) => `{"device":"${device}","fix":null}\n`).join('')),
  );
  const feed = startFeed([`tcp://127.0.0.1:${port}?maxDevices=2`]);
  await until(() => feed.records.length === 3);
  expect(feed.records.map(({ device }) => device)).toEqual(['a', 'b', 'a']);
  expect(feed.rejects).toEqual(['device limit']);
});

it('finds the format after garbage, and after a line past the limit', async () => {
  const port = await serve((socket) => socket.write(`{"fix":null}\n${'x'.repeat(1_200_000)}${nmeaLog(300)}`));
  const feed = startFeed([`tcp://127.0.0.1:${port}`]);
  await until(() => secondsOf(feed).includes(299));
  expect(feed.rejects).toContain('unknown format');
});

function caster(answer) {
  const expected = `Authorization: Basic ${btoa('me:hunter2')}\r\n`;
  return serve((socket) =>
    socket.once('data', (request) => {
      if (!request.includes('GET /MOUNT ')) socket.end('SOURCETABLE 200 OK\r\n\r\n');
      else if (!request.includes(expected)) socket.end('HTTP/1.0 401 Unauthorized\r\n\r\n');
      else socket.write(joined(answer, msm7(1077, 1000), msm7(1077, 2000)));
    }),
  );
}

it.each(['ICY 200 OK\r\n', 'HTTP/1.1 200 OK\r\nContent-Type: gnss/data\r\n\r\n'])(
  'reads from a caster that answers %j, in the present week',
  async (answer) => {
    const feed = startFeed([`ntrip://me:hunter2@127.0.0.1:${await caster(answer)}/MOUNT`]);
    await until(() => feed.records.length === 2);
    expect(feed.records[0].device).toBe('MOUNT');
    expect(Math.abs(feed.records[0].gnssTimeMs - Date.now())).toBeLessThan(3.6 * 86_400_000);
    expect(feed.rejects).toEqual([]);
  },
);

it('says why a caster refuses, without the password', async () => {
  const port = await caster('');
  const feed = startFeed([`ntrip://me:hunter3@127.0.0.1:${port}/MOUNT`, `ntrip://me:hunter2@127.0.0.1:${port}/OTHER`]);
  await until(() => feed.notices.length === 2);
  expect(feed.notices.sort()).toEqual([
    `ntrip://127.0.0.1:${port}/MOUNT: the caster refuses the user name or password; check both; trying again`,
    `ntrip://127.0.0.1:${port}/OTHER: the caster has no such mountpoint; check its source table; trying again`,
  ]);
});

it("gives one device its receiver and chrony's log, which is followed through rotation", async () => {
  const line = (offset) => `2024-09-12 12:00:00.000000 PPS     7 N 1  4.900000e-07  ${offset}.000000e-07  1.000e-06\n`;
  const log = scratchFile('refclocks.log', line(1));
  const port = await serve((socket) => socket.write(nmeaLog(2)));
  const feed = startFeed([`tcp://127.0.0.1:${port}#roof`, `tail:${log}?uncertainty=1e-7#roof`]);
  const offsets = () => feed.records.flatMap(({ clockOffset }) => clockOffset ?? []);
  await until(() => {
    appendFileSync(log, line(2));
    return offsets().length > 0;
  });
  renameSync(log, `${log}.1`);
  writeFileSync(log, line(3));
  await until(() => offsets().at(-1).offsetS === 3e-7 && feed.epochs().length === 2);
  expect(offsets()[0]).toMatchObject({ offsetS: 2e-7, uncertaintyS: 1e-7 });
  expect(feed.records.map(({ device, sequence }) => `${device} ${sequence}`)).toEqual(
    feed.records.map((_, index) => `roof ${index}`),
  );
});

it('follows one of two receivers on a UDP port, and reports the clash', async () => {
  const port = await freePort('udp');
  const feed = startFeed([`udp://:${port}#roof`]);
  const sockets = [createSocket('udp4'), createSocket('udp4')];
  onTestFinished(() => {
    for (const socket of sockets) socket.close();
  });
  let second = 0;
  await until(() => {
    sockets.forEach((socket, index) => {
      socket.send(nmeaEpoch(second, { latitude: `480${index}.0000` }).join(''), port, '127.0.0.1');
    });
    second++;
    return feed.epochs().length > 5;
  });
  expect(new Set(feed.epochs().map(({ epoch }) => epoch.fix.latitudeDeg)).size).toBe(1);
  expect((await alertsOf(feed.records)).map(({ cause }) => cause)).toEqual(['id_clash']);
});

it('says so when its UDP port is taken', async () => {
  const url = `udp://:${await freePort('udp')}`;
  const feed = startFeed([`${url}#one`, `${url}#other`]);
  await until(() => feed.notices.length > 0);
  expect(feed.notices[0]).toContain('another program listens on this port');
});

it('reads a named pipe as it is written, until its writer closes it', async () => {
  const path = join(scratchFolder(), 'pipe');
  execFileSync('mkfifo', [path]);
  const feed = startFeed([path]);
  const writer = await open(path, 'w');
  await writer.write(nmeaLog(2));
  await until(() => feed.epochs().length === 2);
  await writer.close();
  expect(await feed.done).toMatchObject([{ failed: false }]);
});

it('gives the same records from a file at any speed, and goes on past one that cannot be read', async () => {
  const file = scratchFile('rx.nmea', nmeaLog(20));
  const [plain, paced] = [startFeed([`${file}.missing`, file]), startFeed([`file:${file}?speed=100`])];
  expect((await plain.done).map(({ failed }) => failed)).toEqual([true, false]);
  await paced.done;
  expect(paced.records).toEqual(plain.records);
  expect(plain.records.at(-1)).toMatchObject({ control: 'end', sequence: 20 });
});

it("follows a caster's redirect, and reads an answer in chunks that split its messages", async () => {
  const data = joined(msm7(1077, 1000), msm7(1077, 2000));
  const chunk = (bytes) => joined(`${bytes.length.toString(16)};name=value\r\n`, bytes, '\r\n');
  const answer = joined(
    'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n',
    chunk(data.subarray(0, 17)),
    chunk(data.subarray(17)),
  );
  const target = await serve((socket) =>
    socket.once('data', (request) => request.includes('GET /NEW ') && socket.write(answer)),
  );
  const port = await serve((socket) =>
    socket.end(`HTTP/1.1 302 Found\r\nLocation: http://127.0.0.1:${target}/NEW\r\n\r\n`),
  );
  const feed = startFeed([`ntrip://127.0.0.1:${port}/MOUNT`]);
  await until(() => feed.records.length === 2);
  expect(feed.rejects).toEqual([]);
});

it.each([
  ['to another host with the password', (port) => `http://localhost:${port}/MOUNT`, 'name that host'],
  ['in a circle', () => '/MOUNT', 'in a circle'],
])('follows no redirect %s', async (_, locationOf, notice) => {
  const port = await serve((socket) =>
    socket.once('data', () => socket.end(`HTTP/1.1 301 Moved\r\nLocation: ${locationOf(port)}\r\n\r\n`)),
  );
  const feed = startFeed([`ntrip://me:hunter2@127.0.0.1:${port}/MOUNT`]);
  await until(() => feed.notices.length > 0);
  expect(feed.notices[0]).toContain(notice);
});

it('fails a file whose only fixes are impossible', async () => {
  const file = scratchFile(
    'far.jsonl',
    '{"gnssTime":"2026-01-31T12:00:00Z","fix":{"latitudeDeg":1,"longitudeDeg":1e9}}\n',
  );
  const feed = startFeed([file]);
  await until(() => feed.notices.length > 0);
  expect(feed.notices[0]).toContain('neither fixes nor signals');
});
