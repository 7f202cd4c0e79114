import { join } from 'node:path';
import { expect, it } from 'vitest';
import { resolveSources } from '../../../src/sources/live/source.ts';
import { loadTopology } from '../../../src/topology/topology.ts';
import { scratchFile } from '../../support/files.ts';

const resolve = (...urls) => resolveSources(urls, { file: '', sources: [] });

it.each([
  ['tcp://rx.example:5000', { host: 'rx.example', port: 5000, device: 'rx.example:5000' }],
  ['TCP://[::1]:5000#roof%20east', { host: '::1', device: 'roof east' }],
  ['udp://:14550', { host: '127.0.0.1', device: 'udp:14550' }],
  ['gpsd://', { host: '127.0.0.1', port: 2947 }],
  ['gpsd://box/dev/ttyACM0?raw', { path: '/dev/ttyACM0', raw: true, device: 'box:2947:ttyACM0' }],
  ['serial:///dev/ttyUSB0?baud=9600', { path: '/dev/ttyUSB0', baud: 9600, device: 'ttyUSB0' }],
  ['serial:COM3', { path: 'COM3', baud: null }],
  ['file:logs/a.ubx.gz?speed=10', { path: 'logs/a.ubx.gz', speed: 10, device: 'a.ubx' }],
  ['logs/what?#1.ubx', { scheme: 'file', path: 'logs/what?#1.ubx', speed: Number.POSITIVE_INFINITY }],
  [
    'ntrip://me@example.org:p@s#s/w?d%21@caster.example/MOUNT',
    { user: 'me@example.org', password: 'p@s#s/w?d!', device: 'MOUNT', label: 'ntrip://caster.example:2101/MOUNT' },
  ],
])('reads %s', (url, expected) => {
  expect(resolve(url)[0]).toMatchObject(expected);
});

it.each([
  [['tcp://rx.example'], 'give a port'],
  [['tcp://rx.example:70000'], 'give a port'],
  [['tcp://rx.example:1?baud=9600'], 'no option "baud"'],
  [['file:a.ubx?speed=0'], 'above 0'],
  [['ntrip://me:hunter2@caster.example'], 'name the mountpoint'],
  [['ntrip://me:hunter2?x@caster.example/M?y=1'], 'no option "y"'],
  [['ntrip://me:hunter2@caster.example/M\r\nX: y'], 'write it as'],
  [['http://me:hunter2@caster.example/M'], 'no such kind of source'],
  [['ntrip://a.example/M', 'ntrip://b.example/M'], 'would share the device "M"'],
  [[], 'name a source'],
])('refuses %j, and shows no password', (urls, cause) => {
  expect(() => resolve(...urls)).toThrow(cause);
  expect(() => resolve(...urls)).not.toThrow('hunter2');
});

it("takes a topology's sources, with paths and secrets beside the file", () => {
  const password = scratchFile('password', 'hunter2\n');
  const file = scratchFile(
    'site.yaml',
    `sources:\n  - tail:rx.log\n  - {url: "ntrip://me@caster.example/M", device: roof, password: {file: ${password}}}\n`,
  );
  expect(resolveSources([], loadTopology(file))).toMatchObject([
    { path: join(file, '../rx.log') },
    { device: 'roof', password: 'hunter2' },
  ]);
});
