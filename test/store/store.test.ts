import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { openMonitor } from '../../src/app/live/monitor.ts';
import { Random } from '../../src/domain/random.ts';
import { newInputRecord } from '../../src/domain/records.ts';
import { Database } from '../../src/store/database.ts';
import { Store } from '../../src/store/store.ts';
import { loadTopology } from '../../src/topology/topology.ts';
import { capturedLog, eventually, line, testReceiver, yamlFile } from '../sinks/support.ts';
import { movedAntenna } from '../support/attacked-fleet.ts';
import { scratchFolder } from '../support/pipeline.ts';

const records = movedAntenna('roof', 400);
const later = () => structuredClone(records.slice(130));
const fileIn = (folder) => join(folder, 'state.db');

async function open(stateFolder, sinks = {}) {
  const monitor = await openMonitor({ topology: loadTopology(yamlFile({ sinks })), stateFolder });
  onTestFinished(monitor.close);
  return monitor;
}

async function alarmedFolder() {
  const folder = scratchFolder();
  const monitor = await open(folder);
  const { id } = monitor.process(structuredClone(records.slice(0, 130))).alerts.at(-1);
  await monitor.close();
  return { folder, id };
}

function edit(folder, sql) {
  const database = new Database(fileIn(folder), 0);
  database.exec(sql);
  database.close();
}

function expectHeld(monitor, id) {
  const { statuses, alerts } = monitor.process(later());
  expect(statuses.filter(({ trust, alert }) => trust.position !== 'untrusted' || alert.id !== id)).toEqual([]);
  expect(alerts.filter((each) => each.id !== id || each.state !== 'firing')).toEqual([]);
}

describe('a damaged store', () => {
  it.each([
    ['its snapshot', 'UPDATE snapshots SET snapshot = substr(snapshot, 1, 100) WHERE key = \'"roof"\''],
    ['its alert line', "UPDATE alert_lines SET line = replace(line, 'roof', 'root')"],
  ])('keeps the open alert of a device that has lost %s, through restarts and until `accept`', async (_, sql) => {
    const log = capturedLog();
    const { folder, id } = await alarmedFolder();
    edit(folder, sql);
    await (await open(folder)).close();
    expect([log().match(/is damaged/g).length, existsSync(`${fileIn(folder)}.damaged`)]).toEqual([1, true]);
    const monitor = await open(folder);
    expect(monitor.devices).toEqual(['roof']);
    expectHeld(monitor, id);
    const accepted = monitor.process([newInputRecord({ device: 'roof', control: 'accept' })]);
    expect(accepted.alerts).toMatchObject([{ id, state: 'resolved' }]);
    expect(log().match(/is damaged/g)).toHaveLength(1);
  });

  it('never trusts a spoofed device, whichever bit is flipped or page is wiped, and seldom refuses to start', async () => {
    capturedLog();
    const { folder, id } = await alarmedFolder();
    const sound = readFileSync(fileIn(folder));
    const random = new Random(1);
    const flipped = (at) => Buffer.from(sound).fill(sound[at] ^ (1 << random.integer(8)), at, at + 1);
    const pages = Array.from({ length: sound.length / 4096 }, (_, page) => 4096 * page);
    const damages = [
      ...pages.map((at) => Buffer.from(sound).fill(0, at, at + 4096)),
      ...pages.map((at) => flipped(at + random.pick([random.integer(16), 4095 - random.integer(60)]))),
      ...[3, 16, 18, 19, 43, 47, 59, 63].map(flipped),
      sound.subarray(0, sound.length / 2),
    ];
    let refused = 0;
    for (const bytes of damages) {
      const copy = scratchFolder();
      writeFileSync(fileIn(copy), bytes);
      const monitor = await open(copy).catch((error) => {
        expect(error.message).toMatch(/state\.db is too damaged.*restore a copy/);
        refused++;
      });
      if (!monitor) continue;
      expect(monitor.process(later().slice(0, 10)).statuses.at(-1)).toMatchObject({ alert: { id } });
      await monitor.close();
    }
    expect(refused).toBeLessThanOrEqual(3);
  });

  it('is told from that of a newer release', async () => {
    const { folder, id } = await alarmedFolder();
    edit(folder, 'PRAGMA user_version = 65');
    const monitor = await open(folder);
    expectHeld(monitor, id);
    await monitor.close();
    edit(folder, 'PRAGMA user_version = 2; PRAGMA application_id = 0x46585702');
    await expect(open(folder)).rejects.toThrow('newer fixwatch');
  });
});

// Written by 0.1.0's `watch`: the device "roof" is spoofed, and its webhook was down.
describe('the state folder of version 0.1.0', () => {
  function released() {
    const folder = scratchFolder();
    cpSync(join(import.meta.dirname, 'folder-0.1.0'), folder, { recursive: true });
    const journal = join(folder, 'sinks/webhook.jsonl');
    const files = readdirSync(join(folder, 'devices')).map((name) => join(folder, 'devices', name));
    const [deviceFile] = files.sort((one, other) => statSync(other).size - statSync(one).size);
    return { folder, journal, deviceFile, alert: JSON.parse(readFileSync(journal, 'utf8')).added };
  }

  it('opens with its alert and its undelivered lines, which are sent once', async () => {
    const { folder, journal, alert } = released();
    const ended = [0, 1, 2].map((revision) =>
      line({ id: 'old', devices: ['mast'], revision, state: revision < 2 ? 'firing' : 'resolved' }),
    );
    const entries = [...ended.map((added) => ({ added })), { removed: [1, 2] }];
    appendFileSync(journal, `${entries.map((entry) => `\n${JSON.stringify(entry)}`).join('')}\n{"added":{"id":"torn`);
    writeFileSync(join(folder, 'sinks/webhook.refused.jsonl'), JSON.stringify({ added: ended[1] }));
    writeFileSync(join(folder, 'sinks/webhook.dropped.jsonl'), '{}');
    const receiver = await testReceiver();
    for (const _ of [1, 2]) {
      const monitor = await open(folder, { alerts: [{ type: 'webhook', url: receiver.url }] });
      expect(monitor.isAlarmed('roof')).toBe(true);
      await eventually(() => expect(receiver.taken.length).toBeGreaterThan(2));
      await monitor.close();
    }
    const names = receiver.taken.map(({ body }) => `${body.id} ${body.revision}`);
    expect([names.length, names.filter((name) => name.startsWith('old'))]).toEqual([3, ['old 1', 'old 2']]);
    expect(names).toContain(`${alert.id} 0`);
    expect([existsSync(join(folder, 'devices')), readdirSync(join(folder, 'sinks'))]).toEqual([
      false,
      ['webhook.dropped.jsonl'],
    ]);
  });

  it.each([
    ['its version', 5, true],
    ['its content', 500, true],
    ['its content, and no journal', 500, false],
  ])('keeps the alert of a device with a flipped bit in %s', async (_, at, hasJournal) => {
    capturedLog();
    const { folder, journal, deviceFile, alert } = released();
    const bytes = readFileSync(deviceFile);
    bytes[at] ^= 2;
    writeFileSync(deviceFile, bytes);
    if (!hasJournal) writeFileSync(journal, '');
    const monitor = await open(folder);
    if (at > 5) expectHeld(monitor, alert.id);
    expect(monitor.isAlarmed('roof')).toBe(true);
  });
});

it('the log lets go of old alerts, but not of open ones or of those that a sink has yet to take', async () => {
  const folder = scratchFolder();
  const store = await Store.open(folder, 20, expect.fail);
  store.restore([{ name: 'none', states: new Map() }]);
  const ended = (id) => line({ id, state: 'resolved', evidence: [] });
  store.append([line({ id: 'open' }), ended('gone')], []);
  store.append([ended('waiting')], ['webhook']);
  store.commit();
  store.use((database) => database.exec("INSERT INTO alert_lines VALUES (100999, 'x', 0, 'resolved', 0, '')"));
  store.append([ended('new')], []);
  store.commit();
  store.use((database) =>
    expect(database.rows('SELECT id FROM alert_lines ORDER BY position').map(({ id }) => id)).toEqual([
      'open',
      'waiting',
      'x',
      'new',
    ]),
  );
  store.close();
});
