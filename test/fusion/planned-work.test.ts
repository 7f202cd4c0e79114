import fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { alertJson, isAlarm } from '../../src/domain/alerts.ts';
import { newInputRecord, newMaintenanceWindow, newSite } from '../../src/domain/records.ts';
import { frameRecord, startFraming } from '../../src/features/framing.ts';
import { Presence } from '../../src/runtime/presence.ts';
import { injectAttack } from '../../src/simulation/attacks/receiver-attacks.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { compileTopology } from '../../src/topology/pipeline.ts';
import { loadTopology } from '../../src/topology/topology.ts';
import { swapAntenna, windowOver } from '../support/antenna-swap.ts';
import { alertsOf } from '../support/pipeline.ts';

const clean = [...simulateReceiver({ device: 'roof', profile: 'ublox', durationS: 420 })];
const window = windowOver(clean, 150, 300);
const site = { fixed: true, maintenance: [window] };
const swapped = (more = {}) => swapAntenna(clean, { startS: 170, endS: 230, ...more });
const gist = (lines) => lines.map(({ timeS, state, cause }) => `${Math.round(timeS)} ${state} ${cause}`);
const note = { by: 'night shift', reason: 'mast moved' };

function withAccept(records, atS) {
  const place = records.findIndex(({ gnssTimeMs }) => gnssTimeMs >= window.fromMs + 1000 * (atS - 150));
  return records.toSpliced(place, 0, newInputRecord({ device: 'roof', control: 'accept', note }));
}

describe('a maintenance window', () => {
  it('hides an antenna swap, keeps the device untrusted meanwhile, and says that it has moved', async () => {
    const trust = new Set();
    let last = null;
    const lines = await alertsOf(swapped({ northM: 15 }), site, ({ statuses }) => {
      for (const status of statuses.filter(({ timeS }) => timeS >= 150 && timeS < 300))
        for (const word of Object.values(status.trust)) trust.add(word);
      last = statuses.at(-1) ?? last;
    });
    expect(gist(lines)).toEqual(['150 firing maintenance', '300 resolved maintenance']);
    expect([...trust]).toEqual(['untrusted']);
    expect(last.trust).toEqual({ position: 'trusted', time: 'trusted', signal: 'trusted' });
    expect(alertJson(lines[0])).toMatchObject({ severity: 'info', maintenance: { by: 'field team' } });
    expect(Math.abs(lines[1].movedM - 15)).toBeLessThan(5);
    expect(lines[1].summary).toMatch(/the site has moved by \d+ m; its signals are \d dB stronger/);
    expect(gist(await alertsOf(swapped(), { fixed: true }))).not.toEqual([]);
  });

  it.each(['position-step', 'time-step', 'overpowered', 'jamming'])(
    'ends in an alarm if %s outlasts it',
    async (kind) => {
      const lines = await alertsOf(injectAttack(swapped({ gainDb: 2, endS: 190 }), { kind, startS: 280 }), site);
      expect(lines.find(isAlarm).timeS).toBeGreaterThanOrEqual(300);
      expect(lines.find(isAlarm).timeS).toBeLessThan(305);
      expect(isAlarm(lines.at(-1))).toBe(true);
    },
  );

  it('also holds for a feed that brings its own settings', async () => {
    const records = clean.slice(0, 250).map((record) => ({ ...record, site: newSite({ fixed: true }) }));
    expect(gist(await alertsOf(records, site))).toEqual(['150 firing maintenance']);
  });

  it('reports an antenna that was left unplugged', async () => {
    expect(gist(await alertsOf(swapped({ endS: 1000 }), site)).at(-1)).toBe('300 firing signal_loss');
  });

  it('does not launder a forgery that came before it', async () => {
    const lines = await alertsOf(injectAttack(clean, { kind: 'overpowered', startS: 120 }), site);
    expect(lines.find(({ state }) => state === 'resolved').summary).toContain('held back for maintenance');
    expect(gist(lines)).toContain('300 firing spoofing');
    expect(isAlarm(lines.at(-1))).toBe(true);
  });

  it('pages for a far move, unless that is accepted before it ends', async () => {
    const moved = swapped({ northM: 200 });
    expect((await alertsOf(moved, site)).some(isAlarm)).toBe(true);
    const lines = await alertsOf(withAccept(moved, 260), site);
    expect(lines.map(({ cause, accepted }) => [cause, accepted])).toEqual(
      [null, note, null].map((accepted) => ['maintenance', accepted]),
    );
  });

  it('ends on Kafka although its ingest is gone, and the device is then silent', async () => {
    const pipeline = (await compileTopology(loadTopology()))();
    const presence = new Presence(pipeline.stages);
    const take = (records) => {
      const entries = records.map((record) => ({ key: 'roof', offset: 0, record }));
      return pipeline.process([...presence.admit(entries)].map(({ record }) => record)).alerts;
    };
    const timeOuts = () => presence.timeOuts(100, { silentS: 20, retireS: 1e6 });
    vi.setSystemTime(window.fromMs);
    onTestFinished(vi.useRealTimers);
    const last = { ...clean.find(({ epoch }) => epoch), site: newSite(site), receivedAtMs: Date.now(), monotonicS: 0 };
    expect(gist([...take([last]), ...take(timeOuts()), ...take(timeOuts())])).toEqual(['0 firing maintenance']);
    vi.setSystemTime(window.toMs);
    expect(gist(take(timeOuts()))).toEqual(['0 resolved maintenance', '0 firing silent']);
    expect(timeOuts()).toEqual([]);
  });

  it('never lasts longer than planned, whatever the clock does', () => {
    const steps = fc.array(fc.tuple(fc.nat(99), fc.integer({ min: -100, max: 100 })), { maxLength: 6 });
    const maintenance = [newMaintenanceWindow({ fromMs: 20_000, toMs: 50_000 })];
    const property = fc.property(steps, (jumps) => {
      const framing = startFraming();
      const frames = Array.from({ length: 100 }, (_, atS) => {
        const wallS = jumps.reduce((sum, [fromS, byS]) => sum + (atS >= fromS ? byS : 0), atS);
        const clocks = { monotonicS: atS, receivedAtMs: 1000 * wallS };
        const record = newInputRecord({
          device: 'roof',
          control: 'silence',
          site: newSite({ maintenance }),
          ...clocks,
        });
        return frameRecord(framing, record);
      });
      const inside = frames.filter((frame) => frame.maintenance).length;
      if (jumps.length === 0) expect(inside).toBe(30);
      expect(inside).toBeLessThanOrEqual(30);
      expect(frames.filter((frame) => frame.afterMaintenance).length).toBeLessThanOrEqual(1);
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

it('accept says who and why, also where it closes no alert', async () => {
  const attacked = [...injectAttack(clean, { kind: 'position-step', startS: 150 })];
  const closing = (await alertsOf(withAccept(attacked, 200), { fixed: true })).at(-1);
  expect(alertJson(closing)).toMatchObject({ state: 'resolved', cause: 'spoofing', accepted: note });
  expect(closing.summary).toContain('night shift accepted its present state (mast moved)');
  expect(await alertsOf(withAccept(clean, 200), { fixed: true })).toMatchObject([
    { state: 'resolved', severity: 'info', accepted: note },
  ]);
});
