import { appendFileSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import fc from 'fast-check';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { AlertQueue } from '../../src/sinks/alerts/queue.ts';
import { jsonLines, scratchFolder } from '../support/pipeline.ts';
import { capturedLog, deskWith, eventually, line, listening, testReceiver } from './support.ts';

const story = [line(), line({ revision: 1, cause: 'meaconing' }), line({ revision: 2, state: 'resolved' })];
const revisions = (receiver) => receiver.taken.map(({ body }) => body.revision);
const webhook = ({ url }, more = {}) => ({ type: 'webhook', url, ...more });

afterEach(() => vi.unstubAllEnvs());

describe('a webhook', () => {
  it('gets each line with what to do, links and an idempotency key', async () => {
    const receiver = await testReceiver();
    vi.stubEnv('HOOK_TOKEN', 'sesame');
    const links = { console: 'https://noc.example/gnss' };
    const desk = await deskWith({ alerts: [webhook(receiver, { token: { env: 'HOOK_TOKEN' } })], links });
    desk.publish({ alerts: [line({ cause: 'time_fault', devices: ['a&b'] })] });
    await desk.secured();
    expect(receiver.taken[0].headers).toMatchObject({ authorization: 'Bearer sesame', 'idempotency-key': 'a1-0' });
    expect(receiver.taken[0].body).toMatchObject({
      cause: 'time-fault',
      certainty: 'Confirmed: one detector shows it (clock).',
      action: expect.stringContaining('time distribution'),
      consoleUrl: 'https://noc.example/gnss/#device=a%26b',
      runbookUrl: 'https://noc.example/gnss/runbook#time-fault',
    });
  });

  it('that is down or hangs holds up no other sink, and later gets every line in order', async () => {
    capturedLog();
    const [down, hanging] = [await testReceiver(() => 503), await testReceiver(() => null)];
    const path = join(scratchFolder(), 'alerts.jsonl');
    const desk = await deskWith({
      alerts: [webhook(down), webhook(hanging, { name: 'slow' }), { type: 'jsonl', path }],
    });
    desk.publish({ alerts: story });
    await eventually(() => expect(jsonLines(readFileSync(path, 'utf8'))).toHaveLength(3));
    await eventually(async () =>
      expect(await (await fetch(`${desk.url}/metrics`)).text()).toContain('sink_up{sink="webhook"} 0'),
    );
    down.answer = () => 200;
    await eventually(() => expect(revisions(down)).toEqual([0, 1, 2]));
  });

  it('gets after a restart what it missed, and nothing twice', async () => {
    capturedLog();
    const receiver = await testReceiver(({ revision }) => (revision === 0 ? 200 : 503));
    const stateFolder = scratchFolder();
    const before = await deskWith({ alerts: [webhook(receiver)] }, { stateFolder });
    before.publish({ alerts: story });
    await before.secured();
    await eventually(() => expect(receiver.attempts).toBeGreaterThan(1));
    await before.close();
    appendFileSync(join(stateFolder, 'sinks/webhook.jsonl'), '\n{"added":{"id":"torn');

    receiver.answer = () => 200;
    const after = await deskWith({ alerts: [webhook(receiver)] }, { stateFolder });
    after.publish({ alerts: story });
    await after.close();
    expect(revisions(receiver)).toEqual([0, 1, 2]);
  });

  it('that refuses one line still gets the next, and a file keeps the refused one', async () => {
    const log = capturedLog();
    const receiver = await testReceiver(({ revision }) => (revision === 1 ? 422 : 200));
    const stateFolder = scratchFolder();
    const desk = await deskWith({ alerts: [webhook(receiver)] }, { stateFolder });
    desk.publish({ alerts: story });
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
    const before = await deskWith({ alerts: [webhook(receiver)] }, { stateFolder });
    before.publish({ alerts: story });
    await eventually(() => expect(receiver.attempts).toBeGreaterThan(story.length));
    expect(await (await fetch(`${before.url}/metrics`)).text()).toContain('sink_up{sink="webhook"} 0');
    await before.close();

    receiver.answer = () => 200;
    await deskWith({ alerts: [webhook(receiver)] }, { stateFolder });
    await eventually(() => expect(revisions(receiver)).toEqual([0, 1, 2]));
  });

  it('whose queue overflows loses the lines of alerts that have ended before those of open ones', async () => {
    const log = capturedLog();
    const desk = await deskWith({ alerts: [webhook(await testReceiver(() => 503))] });
    const open = line();
    const many = Array.from({ length: 49_999 }, (_, index) => ({ ...open, id: `open-${index}` }));
    desk.publish({ alerts: [...many, line({ id: 'over' }), line({ id: 'over', revision: 1, state: 'resolved' })] });
    expect(log()).toMatch(/^[^\n]*the queue is full\): \{"id":"over"[^\n]*$/);
  });

  it('never has its secret address logged', async () => {
    const log = capturedLog();
    const receiver = await testReceiver(() => 500);
    vi.stubEnv('HOOK', `${receiver.url.replace('//', '//user:hunter2@')}/hunter2`);
    const desk = await deskWith({ alerts: [webhook({ url: { env: 'HOOK' } })] });
    desk.publish({ alerts: [line()] });
    await eventually(() => expect(log()).toContain('HTTP status 500'));
    await desk.close();
    expect(log()).toContain('no state folder');
    expect(log()).not.toContain('hunter2');
  });

  it('is left to a caller that keeps the queue itself', async () => {
    capturedLog();
    const receiver = await testReceiver(({ revision }) => (revision === 1 ? 200 : 503));
    const desk = await deskWith({ alerts: [webhook(receiver)] }, { sinks: false });
    desk.publish({ alerts: story });
    const revoked = new AbortController();
    const abandoned = desk.sinks[0].deliver(story[0], revoked.signal);
    revoked.abort();
    await expect(abandoned).rejects.toThrow();
    await desk.sinks[0].deliver(story[1], new AbortController().signal);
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
  await expect(deskWith({ alerts })).rejects.toThrow(message);
});

it('a queue on disk holds the same lines as one in memory, whenever it is reopened', () => {
  const folder = scratchFolder();
  let runs = 0;
  const add = fc.record({ id: fc.constantFrom('a', 'b'), revision: fc.nat(4) }).map(line);
  const steps = fc.array(fc.oneof(add, fc.constantFrom('remove', 'reopen')), { maxLength: 20 });
  const same = fc.property(steps, (taken) => {
    const path = join(folder, String(runs++));
    const memory = new AlertQueue(null);
    let disk = new AlertQueue(path);
    for (const step of taken) {
      if (step === 'reopen') disk = new AlertQueue(path);
      else if (step === 'remove') expect(disk.remove(0, 1)).toEqual(memory.remove(0, 1));
      else expect(disk.add(step)).toBe(memory.add(step));
    }
    expect(new AlertQueue(path).lines).toEqual(memory.lines);
  });
  fc.assert(same, { seed: 1, numRuns: 40 });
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
    const desk = await deskWith({
      alerts: [{ type: 'alertmanager', url: `http://127.0.0.1:${await listening(proxy)}${path}` }],
    });
    desk.publish({ alerts: [line()] });
    await eventually(() => expect(posted[0]).toMatchObject({ startsAt: new Date(date).toISOString() }));
  },
);
