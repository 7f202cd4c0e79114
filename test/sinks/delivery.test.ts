import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { isAlarm } from '../../src/domain/alerts.ts';
import { Backlog } from '../../src/sinks/alerts/backlog.ts';
import { jsonLines, scratchFolder } from '../support/pipeline.ts';
import { capturedLog, eventually, line, listening, reporterWith, silences, testReceiver } from './support.ts';

const story = [line(), line({ revision: 1, cause: 'meaconing' }), line({ revision: 2, state: 'resolved' })];
const revisions = (receiver) => receiver.taken.map(({ body }) => body.revision);
const webhook = ({ url }, more = {}) => ({ type: 'webhook', url, ...more });

afterEach(() => vi.unstubAllEnvs());

describe('a webhook', () => {
  it('gets each line with what to do, links and an idempotency key', async () => {
    const receiver = await testReceiver();
    vi.stubEnv('HOOK_TOKEN', 'sesame');
    const links = { console: 'https://noc.example/gnss' };
    const reporter = await reporterWith({ alerts: [webhook(receiver, { token: { env: 'HOOK_TOKEN' } })], links });
    reporter.publish({ alerts: [line({ cause: 'time_fault', devices: ['a&b'] })] });
    await eventually(() => expect(receiver.taken).toHaveLength(1));
    expect(receiver.taken[0].headers).toMatchObject({ authorization: 'Bearer sesame', 'idempotency-key': 'a1-0' });
    expect(receiver.taken[0].body).toMatchObject({
      cause: 'time-fault',
      certainty: "Confirmed. Measured: GNSS time against the receiver's own oscillator and carriers.",
      action: expect.stringContaining('time distribution'),
      consoleUrl: 'https://noc.example/gnss/#device=a%26b',
      runbookUrl: 'https://noc.example/gnss/runbook#time-fault',
    });
  });

  it('that is down or hangs holds up no other sink, and later gets every line in order', async () => {
    capturedLog();
    const [down, hanging] = [await testReceiver(() => 503), await testReceiver(() => null)];
    const path = join(scratchFolder(), 'alerts.jsonl');
    const reporter = await reporterWith({
      alerts: [webhook(down), webhook(hanging, { name: 'slow' }), { type: 'jsonl', path }],
    });
    reporter.publish({ alerts: story });
    await eventually(() => expect(jsonLines(readFileSync(path, 'utf8'))).toHaveLength(3));
    await eventually(async () =>
      expect(await (await fetch(`${reporter.url}/metrics`)).text()).toContain('sink_up{sink="webhook"} 0'),
    );
    down.answer = () => 200;
    await eventually(() => expect(revisions(down)).toEqual([0, 1, 2]));
  });

  it('gets after a restart what it missed, and nothing twice', async () => {
    capturedLog();
    const receiver = await testReceiver(({ revision }) => (revision === 0 ? 200 : 503));
    const stateFolder = scratchFolder();
    const before = await reporterWith({ alerts: [webhook(receiver)] }, { stateFolder });
    before.publish({ alerts: story });
    await eventually(() => expect(receiver.attempts).toBeGreaterThan(1));
    await before.close();

    receiver.answer = () => 200;
    const after = await reporterWith({ alerts: [webhook(receiver)] }, { stateFolder });
    await after.close();
    expect(revisions(receiver)).toEqual([0, 1, 2]);
  });

  it('that refuses one line still gets the next, and a file keeps the refused one', async () => {
    const log = capturedLog();
    const receiver = await testReceiver(({ revision }) => (revision === 1 ? 422 : 200));
    const stateFolder = scratchFolder();
    const reporter = await reporterWith({ alerts: [webhook(receiver)] }, { stateFolder });
    reporter.publish({ alerts: story });
    await eventually(() => expect(log()).toMatch(/HTTP status 422.*not delivered.*"meaconing"/s));
    expect(revisions(receiver)).toEqual([0, 2]);
    expect(jsonLines(readFileSync(join(stateFolder, 'sinks/webhook.dropped.jsonl'), 'utf8'))).toMatchObject([
      { revision: 1 },
    ]);
  });

  it('that refuses everything reads as down, and gets every line in order once mended, also after a restart', async () => {
    capturedLog();
    const receiver = await testReceiver(() => 400);
    const stateFolder = scratchFolder();
    const before = await reporterWith({ alerts: [webhook(receiver)] }, { stateFolder });
    before.publish({ alerts: story });
    await eventually(() => expect(receiver.attempts).toBeGreaterThan(story.length));
    expect(await (await fetch(`${before.url}/metrics`)).text()).toContain('sink_up{sink="webhook"} 0');
    await before.close();

    receiver.answer = () => 200;
    await reporterWith({ alerts: [webhook(receiver)] }, { stateFolder });
    await eventually(() => expect(revisions(receiver)).toEqual([0, 1, 2]));
  });

  it('whose queue overflows loses the lines of alerts that have ended before those of open ones', async () => {
    const log = capturedLog();
    const reporter = await reporterWith({ alerts: [webhook(await testReceiver(() => 503))] });
    const open = line();
    const many = Array.from({ length: 49_999 }, (_, index) => ({ ...open, id: `open-${index}` }));
    reporter.publish({ alerts: [...many, line({ id: 'over' }), line({ id: 'over', revision: 1, state: 'resolved' })] });
    expect(log()).toMatch(/^[^\n]*the queue is full\): \{"id":"over"[^\n]*$/);
  });

  it('gets an alarm ahead of 10,000 warnings that came before it', async () => {
    const receiver = await testReceiver();
    const reporter = await reporterWith({ alerts: [webhook(receiver)] }, { stateFolder: scratchFolder() });
    reporter.publish({ alerts: [...silences(10_000), line()] });
    await eventually(() => expect(receiver.taken.length).toBeGreaterThan(2));
    expect(receiver.taken.slice(0, 3).map(({ body }) => body.id)).toEqual(['a1', 'silent-0', 'silent-1']);
    capturedLog();
    receiver.answer = () => 503;
    await eventually(() => expect(reporter.deliveries[0].problem).not.toBeNull());
  });

  it.each([12, 50])('that takes %i s gets the next line too', async (takesS) => {
    capturedLog();
    const receiver = await testReceiver(({ revision }) => {
      if (revision === 0) vi.advanceTimersByTime(1000 * takesS);
      return 200;
    });
    const reporter = await reporterWith({ alerts: [webhook(receiver)] });
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
    onTestFinished(() => vi.useRealTimers());
    reporter.publish({ alerts: story });
    while (receiver.attempts < 6 && !revisions(receiver).includes(2)) await sleep(20);
    expect(revisions(receiver).slice(-3)).toEqual([0, 1, 2]);
  });

  it('never has its secret address logged', async () => {
    const log = capturedLog();
    const receiver = await testReceiver(() => 500);
    vi.stubEnv('HOOK', `${receiver.url.replace('//', '//user:hunter2@')}/hunter2`);
    const reporter = await reporterWith({ alerts: [webhook({ url: { env: 'HOOK' } })] });
    reporter.publish({ alerts: [line()] });
    await eventually(() => expect(log()).toContain('HTTP status 500'));
    await reporter.close();
    expect(log()).toContain('no state folder');
    expect(log()).not.toContain('hunter2');
  });

  it('is left to a caller that keeps the queue itself', async () => {
    capturedLog();
    const receiver = await testReceiver(({ revision }) => (revision === 1 ? 200 : 503));
    const reporter = await reporterWith({ alerts: [webhook(receiver)] }, { sinks: false });
    reporter.publish({ alerts: story });
    const revoked = new AbortController();
    const abandoned = reporter.deliveries[0].deliver(() => [story[0]], revoked.signal);
    revoked.abort();
    await expect(abandoned).rejects.toThrow();
    await reporter.deliveries[0].deliver(() => [story[1]], new AbortController().signal);
    expect(revisions(receiver)).toEqual([1]);
  });
});

it.each([
  [[{ type: 'webhook', url: 'ftp://x' }], /alerts\.0\.url.*http/],
  [[{ type: 'webhook', url: 'http://localhost', token: 'plain' }], /\{ env: NAME \}/],
  [[{ type: 'webhook', url: { env: 'FIXWATCH_UNSET' } }], /set the environment variable FIXWATCH_UNSET/],
  [
    [
      { type: 'jsonl', path: 'a' },
      { type: 'jsonl', path: 'b' },
    ],
    /each a `name`/,
  ],
])('bad sink settings stop the start: %j', async (alerts, message) => {
  await expect(reporterWith({ alerts })).rejects.toThrow(message);
});

it("a backlog gives every line once, each device's in order, and an alarm before other devices' warnings", () => {
  const add = fc.record({ device: fc.constantFrom('a', 'b', 'c'), severity: fc.constantFrom('warning', 'critical') });
  const property = fc.property(fc.array(fc.oneof(add, add, fc.constant(null))), (steps) => {
    const backlog = new Backlog();
    const waiting = [];
    for (const step of steps) {
      if (step !== null) {
        waiting.push(line({ devices: [step.device], severity: step.severity, cause: 'silent' }));
        backlog.add(waiting.at(-1));
        continue;
      }
      const device = (waiting.find(isAlarm) ?? waiting[0])?.devices[0];
      const index = waiting.findIndex(({ devices }) => devices[0] === device);
      const taken = backlog.next(1);
      expect(taken[0]).toBe(waiting.splice(index, 1)[0]);
      backlog.remove(taken);
    }
    expect([...backlog.lines]).toEqual(waiting);
  });
  fc.assert(property, { seed: 1 });
});

it.each(['/am', '/am/api/v2/alerts'])(
  'reaches Alertmanager at %s through a proxy that passes only its API',
  async (path) => {
    const date = 'Sat, 31 Jan 2026 12:00:00 GMT';
    const posted = [];
    const proxy = createServer(async (request, response) => {
      const passes = request.url === '/am/api/v2/alerts';
      if (passes) posted.push(...(await json(request)));
      response.writeHead(passes ? 200 : 403, { date, connection: 'close' }).end();
    });
    const reporter = await reporterWith({
      alerts: [{ type: 'alertmanager', url: `http://127.0.0.1:${await listening(proxy)}${path}` }],
    });
    reporter.publish({ alerts: [line()] });
    await eventually(() => expect(posted[0]).toMatchObject({ startsAt: new Date(date).toISOString() }));
  },
);
