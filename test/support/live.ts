import { spawn } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { onTestFinished, vi } from 'vitest';
import { Feed } from '../../src/sources/live/feed.ts';
import { resolveSources } from '../../src/sources/live/source.ts';
import { loadInventory } from '../../src/topology/inventory.ts';
import { bin, scratchFolder } from './pipeline.ts';

export const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 20 });

/** A TCP server on loopback for the running test. Gives its port. */
export async function serve(onConnection) {
  const sockets = new Set();
  const server = createServer((socket) => {
    sockets.add(socket.on('error', () => {}));
    onConnection(socket, sockets.size);
  }).listen({ port: 0, host: '127.0.0.1', backlog: 1024 });
  await once(server, 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return server.address().port;
}

export async function freePort(protocol) {
  const holder = protocol === 'udp' ? createSocket('udp4').bind(0, '127.0.0.1') : createServer().listen(0, '127.0.0.1');
  await once(holder, 'listening');
  const { port } = holder.address();
  await new Promise((resolve) => holder.close(resolve));
  return port;
}

/** Reads sources in this process until the test ends. */
export function startFeed(urls, { inventory = undefined, consume = undefined } = {}) {
  const stop = new AbortController();
  const feed = {
    records: [],
    notices: [],
    rejects: [],
    epochs: () => feed.records.filter(({ epoch }) => epoch),
    done: null,
  };
  const options = {
    session: 'test',
    inventory: loadInventory({ fixed: false, inventory }),
    signal: stop.signal,
    onNotice: (source, text) => feed.notices.push(`${source}: ${text}`),
    onReject: (_source, reason) => feed.rejects.push(reason),
  };
  feed.done = new Feed(resolveSources(urls, { file: '', sources: [] }), options, (records) => {
    feed.records.push(...records);
    return consume?.();
  }).run();
  onTestFinished(() => {
    stop.abort();
    return feed.done.catch(() => {});
  });
  return feed;
}

/** A child process that is ended with the test, with its output so far. */
export function startProcess(command, args, options = {}) {
  const child = spawn(command, args, options);
  const exited = once(child, 'close').then(([status]) => status);
  const running = {
    child,
    stdout: '',
    stderr: '',
    stop(signal = 'SIGTERM') {
      // A detached child is killed with all that it started.
      if (!options.detached) child.kill(signal);
      else if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGKILL');
      return exited;
    },
  };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (text) => (running[name] += text));
  onTestFinished(() => running.stop());
  return running;
}

export const startWatch = (args, stateHome = scratchFolder()) =>
  startProcess(process.execPath, [bin, 'watch', '--json', ...args], {
    env: { ...process.env, XDG_STATE_HOME: stateHome },
  });
