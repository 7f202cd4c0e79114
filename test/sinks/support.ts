import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { onTestFinished, vi } from 'vitest';
import { stringify } from 'yaml';
import { openReporter } from '../../src/app/live/reporter.ts';
import { newAlert, newSite, newStatus, newVote } from '../../src/domain/records.ts';
import { Store } from '../../src/store/store.ts';
import { loadTopology } from '../../src/topology/topology.ts';
import { scratchFolder } from '../support/pipeline.ts';

export const hostileName = '<img src=x onerror="window.hacked=1"></script> "a"\\]&b=/../#ü';

export const eventually = (check) => vi.waitFor(check, { timeout: 90_000, interval: 100 });

export const vote = (given = {}) =>
  newVote({
    detector: 'clock',
    check: 'step',
    aspect: 'time',
    statistic: 1,
    threshold: 4,
    unit: 's',
    weight: 'decisive',
    cause: 'spoofing',
    ...given,
  });

export const line = (given = {}) =>
  newAlert({
    id: 'a1',
    revision: 0,
    state: 'firing',
    severity: 'critical',
    cause: 'spoofing',
    affects: ['time'],
    devices: ['roof'],
    receivedAtMs: Date.now(),
    timeS: 100,
    onsetS: 98,
    summary: `Spoofing on ${given.devices?.[0] ?? 'roof'}: the clock stepped.`,
    evidence: [vote({ statistic: 8 })],
    ...given,
  });

export const silences = (count) =>
  Array.from({ length: count }, (_, index) =>
    line({ id: `silent-${index}`, devices: [`rx-${index}`], severity: 'warning', cause: 'silent' }),
  );

export const trust = (level, others = {}) => ({ position: level, time: level, signal: level, ...others });

export const status = (given = {}) =>
  newStatus({
    device: 'roof',
    kind: 'receiver',
    site: newSite(),
    timeS: 100,
    intervalS: 1,
    receivedAtMs: Date.now(),
    trust: trust(given.alert ? 'untrusted' : 'trusted'),
    votes: [vote()],
    ...given,
  });

export function yamlFile(value, name = 'topology.yaml', folder = scratchFolder()) {
  writeFileSync(join(folder, name), stringify(value));
  return join(folder, name);
}

/** A reporter on a free port, closed after the running test. */
export async function reporterWith(sinks = {}, { stateFolder = undefined, ...options } = {}) {
  const store = stateFolder && (await Store.open(stateFolder, 20, console.error));
  const reporter = await openReporter({ topology: loadTopology(yamlFile({ sinks })), port: 0, store, ...options });
  if (store) reporter.resend(store.restore([{ name: 'none', states: new Map() }, ...reporter.stages]));
  const names = reporter.deliveries.map(({ name }) => name);
  const close = vi.fn(() => reporter.close().then(() => store?.close()));
  onTestFinished(() => (close.mock.calls.length === 0 ? close() : undefined));
  function publish(outputs) {
    store?.append(outputs.alerts, names);
    store?.commit();
    reporter.publish(outputs);
  }
  return { ...reporter, publish, close };
}

export async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections?.();
  });
  return server.address().port;
}

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Keeps the JSON that is posted to it while `answer` gives 200. It never replies while `answer` gives null. */
export async function testReceiver(answer = () => 200) {
  const receiver = { answer, taken: [], attempts: 0, url: '' };
  const server = createServer(async (request, response) => {
    const body = request.method === 'POST' ? await json(request) : null;
    const code = await receiver.answer(body);
    receiver.attempts++;
    if (code === 200) receiver.taken.push({ body, path: request.url, headers: request.headers });
    if (code !== null) response.writeHead(code).end();
  });
  receiver.url = `http://127.0.0.1:${await listening(server)}`;
  return receiver;
}

/** A process that is killed after the running test. */
export function started(command, args, env = {}) {
  const child = spawn(command, args, { env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
  const closed = once(child, 'exit');
  const running = { child, closed, output: '' };
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (chunk) => {
      running.output += chunk;
    });
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await closed;
  });
  return running;
}

/** What the code under test writes to standard error. */
export function capturedLog() {
  const spy = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => spy.mockRestore());
  return () => spy.mock.calls.join('\n');
}
