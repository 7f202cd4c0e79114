import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { packageFile } from '../../src/domain/package-files.ts';
import { injectAttack } from '../../src/simulation/attacks/receiver-attacks.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { asJsonLines, scratchFile } from '../support/files.ts';
import { injectEvent } from '../support/innocent-events.ts';
import { bin, fixwatch, jsonLines, scratchFolder } from '../support/pipeline.ts';
import { nmeaLog } from '../support/receiver-messages.ts';

const receiver = (more = {}) => simulateReceiver({ profile: 'nmea', durationS: 240, ...more });
const clean = asJsonLines(receiver());
const jammed = asJsonLines(injectAttack(receiver(), { kind: 'jamming', startS: 100, endS: 140 }));

it('a clean recording gives status 0 and no JSON line', () => {
  expect(fixwatch(['scan', '--json', '--fixed', scratchFile('roof.jsonl', clean)])).toMatchObject({
    status: 0,
    stdout: '',
    stderr: '',
  });
});

it('an attack gives status 1 and lines of one alert, the same when gzipped under any ending', () => {
  const { status, stdout } = fixwatch(['scan', '--json', '--fixed', scratchFile('roof', jammed)]);
  const lines = jsonLines(stdout);
  expect(status).toBe(1);
  expect(lines[0]).toMatchObject({
    state: 'firing',
    severity: 'warning',
    cause: 'jamming',
    affects: ['signal'],
    devices: ['roof'],
    gnssTime: expect.stringMatching(/^2026-01-15T10:01:4\d\.000Z$/),
    uptimeS: null,
    receivedAt: null,
    evidence: expect.arrayContaining([expect.objectContaining({ detector: 'signal-power' })]),
  });
  expect(lines.at(-1)).toMatchObject({ id: lines[0].id, state: 'resolved' });
  expect(fixwatch(['scan', '--json', '--fixed', scratchFile('roof', gzipSync(jammed))]).stdout).toBe(stdout);
});

it('without --json it prints a timeline and a verdict, also from standard input', () => {
  const { stdout } = fixwatch(['scan', '--fixed', '-'], { input: jammed });
  expect(stdout).toMatch(
    /^2026-01-15 10:01:4\d UTC \(recorded\) {2}ALARM {5}Jamming on stdin: .*\n(.*\n)*-: 1 alarm in 240 epochs/,
  );
});

it('the verdict and the tally name warnings, gaps and a file that breaks off', () => {
  const lines = clean.trim().split('\n');
  const lost = asJsonLines(injectEvent(receiver(), { kind: 'tunnel', startS: 100, endS: 130 }));
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'whole'), clean);
  writeFileSync(join(cwd, 'gap'), `${lines.toSpliced(100, 70).join('\n')}\n`);
  writeFileSync(join(cwd, 'cut.gz'), gzipSync(clean).subarray(0, -2000));
  writeFileSync(join(cwd, 'lost'), lost);
  const { status, stdout } = fixwatch(['scan', '--fixed', 'whole', 'gap', 'cut.gz', 'lost'], { cwd });
  expect(status).toBe(0);
  expect(stdout).toContain('whole: no alarm in 240 epochs over 239 s, judged');
  expect(stdout).toContain('gap: no alarm in 170 epochs over 239 s (1 min 10 s not checked), judged');
  expect(stdout).toMatch(/cut.gz: no alarm .*\(partly read\)/);
  expect(stdout).toMatch(/lost: no alarm .*\(1 warning\)/);
  expect(stdout).toMatch(/0 not judged, 1 with a warning \(lost\), 2 checked only in part \(gap, cut.gz\)\n$/);
});

it("a logger's stamps around NMEA sentences are no damage, but a stretch of garbage is", () => {
  const verdictOn = (input) => fixwatch(['scan', '-'], { input }).stdout;
  expect(verdictOn(nmeaLog(50).replace(/^.+/gm, 'NMEA,$&,1725970193995'))).toContain('49 s, judged');
  expect(verdictOn(nmeaLog(50).replace('\n', `\n${'x'.repeat(900)}\n`))).toContain('49 s (partly read), judged');
});

it('it suggests --fixed for an antenna that stood still', () => {
  expect(fixwatch(['scan', '-'], { input: clean }).stdout).toContain('--fixed catches more');
  expect(fixwatch(['scan', '--fixed', '-'], { input: clean }).stdout).not.toContain('--fixed');
});

it.each([
  ['an empty file', '', 'empty'],
  ['prose', 'Dear colleague,\nhere is the recording.\n', 'unknown format'],
  ['records without GNSS data', '{"uptimeS":1,"baroAltitudeM":3}\n', 'no GNSS'],
])('%s is never clean: status 2 outranks an alarm', (_, content, cause) => {
  const { status, stderr, stdout } = fixwatch([
    'scan',
    '--json',
    '--fixed',
    scratchFile('odd.dat', content),
    scratchFile('roof', jammed),
  ]);
  expect(status).toBe(2);
  expect(stderr).toMatch(new RegExp(`odd\\.dat: .*${cause}`));
  expect(jsonLines(stdout)[0].cause).toBe('jamming');
});

it.each([
  [['scan']],
  [['scan', '--nope', 'a']],
  [['scan', 'no-such-file']],
  [['scan', '--topology', 'nope', 'a']],
  [['nope']],
])('%j gives status 2', (args) => {
  expect(fixwatch(args)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringMatching(/\w/) });
});

it('a bad line is skipped and named, and reading goes on', () => {
  const damaged = jammed.replace(/"latitudeDeg":[\d.]+/, '"latitudeDeg":"north"');
  const { status, stderr } = fixwatch(['scan', '--fixed', scratchFile('roof', damaged)]);
  expect(status).toBe(1);
  expect(stderr).toContain('line 1 was skipped: "latitudeDeg" must be a number');
});

it('an output never overwrites an input', () => {
  const file = scratchFile('roof.csv', clean);
  expect(fixwatch(['scan', '--track', file, file]).status).toBe(2);
  expect(readFileSync(file, 'utf8')).toBe(clean);
});

it('an output replaces an earlier one, but no recording that was named in its place', () => {
  const [first, second] = [scratchFile('a.jsonl', clean), scratchFile('b.jsonl', clean)];
  expect(fixwatch(['scan', '--report', first, second]).status).toBe(2);
  expect(readFileSync(first, 'utf8')).toBe(clean);
  const cwd = scratchFolder();
  for (const track of ['track.csv', 'track.csv', 'track.geojson', 'track.geojson'])
    expect(fixwatch(['scan', '--track', track, '--report', 'report.html', second], { cwd }).status).toBe(0);
});

it('a folder is scanned to its depths, and only what is plainly no recording is passed over', () => {
  const cwd = scratchFolder();
  function put(path, content) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), content);
  }
  put('logs/README.md', 'Our flights.');
  expect(fixwatch(['scan', 'logs'], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/no recordings/),
  });

  put('logs/.DS_Store', '?');
  put('logs/north/today', clean);
  put('logs/south/today', jammed);
  symlinkSync('..', join(cwd, 'logs/south/up'));
  const { status, stdout, stderr } = fixwatch(['scan', '--fixed', 'logs'], { cwd });
  expect(status).toBe(1);
  expect(stdout).toContain('Jamming on logs/south/today');
  expect(stdout).toContain('2 recordings: 1 with an alarm (logs/south/today), 0 not judged');
  expect(stderr).toContain('logs/README.md');

  put('logs/FLY001.DAT', 'a log of an unknown format');
  expect(fixwatch(['scan', '--fixed', 'logs'], { cwd }).status).toBe(2);
});

it('a scan whose reader has gone never ends as clean', async () => {
  const scan = spawn(process.execPath, [bin, 'scan', scratchFile('a', clean), '-']);
  scan.stdout.destroy();
  expect(await once(scan, 'exit')).toEqual([2, null]);
});

it('many files give their lines in order, whichever thread takes them', () => {
  const names = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'];
  const { stdout } = fixwatch(['scan', '--json', '--fixed', ...names.map((name) => scratchFile(name, jammed))]);
  expect([...new Set(jsonLines(stdout).map(({ devices }) => devices[0]))]).toEqual(names);
});

it('decode prints again what it reads', () => {
  const raw = asJsonLines(receiver({ profile: 'septentrio', durationS: 5 }));
  expect(fixwatch(['decode', scratchFile('roof', raw)]).stdout).toBe(raw);
});

it('evaluate scores detections and false alarms from a labelled list', () => {
  const list = scratchFile(
    'list.yaml',
    JSON.stringify([
      { file: scratchFile('quiet', clean), motion: 'static' },
      { file: scratchFile('mislabelled', jammed), motion: 'static' },
      {
        file: scratchFile('jammed', jammed),
        motion: 'static',
        attacks: [{ cause: 'jamming', clock: 'elapsedS', from: 99.5, to: 140 }],
      },
    ]),
  );
  const scores = JSON.parse(fixwatch(['evaluate', '--json', list], { cwd: dirname(list) }).stdout);
  expect(scores).toMatchObject({ attacks: 1, detected: 1, falseAlarms: 1 });
  expect(scores.medianDelayS % 1).toBe(0.5);
  // One event allows a Poisson mean of 4.744 at 95%.
  expect(scores.falseAlarmsPerDay.upperBound * scores.cleanDays).toBeCloseTo(4.744, 3);
  expect(scores.contributions).toContainEqual(
    expect.objectContaining({ detector: 'signal-power', raised: 1, falseAlarms: 1 }),
  );
});

it("the library's example adds a detector", () => {
  const high = asJsonLines(receiver({ durationS: 5, position: { latitudeDeg: 46, longitudeDeg: 8, altitudeM: 4000 } }));
  const { stdout } = spawnSync(
    process.execPath,
    [packageFile('examples/altitude-ceiling.js'), scratchFile('high', high)],
    { encoding: 'utf8' },
  );
  expect(jsonLines(stdout)).toMatchObject([{ severity: 'critical', evidence: [{ detector: 'ceiling' }] }]);
});

it("every command's help has an example", () => {
  const commands = [...fixwatch(['--help']).stdout.matchAll(/^ {2}([a-z]+) [[<]/gm)]
    .map(([, name]) => name)
    .filter((name) => name !== 'help');
  expect(commands).toContain('scan');
  for (const name of commands)
    expect(fixwatch([name, '--help']).stdout).toMatch(new RegExp(`Example:\\n[^]*fixwatch ${name}`));
});

it('says what it could not use: an id of the inventory, a value and repeated epochs', () => {
  const lines = clean.replace(/"hdop":[\d.]+/, '"hdop":1e308').split('\n');
  const file = scratchFile('roof.jsonl', lines.toSpliced(100, 0, ...lines.slice(60, 100)).join('\n'));
  const { status, stderr } = fixwatch(['scan', '--inventory', scratchFile('sites.yaml', 'devices: {roof: {}}'), file]);
  expect(status).toBe(0);
  expect(stderr).toContain('no device is named roof; the recordings have roof.jsonl');
  expect(stderr).toContain('impossible value (1), repeated or late epoch (40)');
  const topology = scratchFile('site.yaml', `inventory: ${scratchFile('sites.yaml', 'devices: {mast: {}}')}`);
  expect(fixwatch(['scan', '--topology', topology, file]).stderr).toContain('no device is named mast');
});

it('refuses a track in a format that it cannot write', () => {
  const track = join(scratchFolder(), 'track.gpx');
  const { status, stderr } = fixwatch(['scan', '--track', track, scratchFile('roof.jsonl', clean)]);
  expect([status, stderr]).toEqual([2, expect.stringContaining('cannot write .gpx')]);
});
