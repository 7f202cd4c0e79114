import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { connect, createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** `FIXWATCH_FAULTS=short` leaves out the three brokers, the dead detector, the broken sink and most kills of `watch`. */
export const short = process.env.FIXWATCH_FAULTS === 'short';

/** A webhook that keeps what it is sent, and refuses everything while `down`. */
export async function openWebhook() {
  const hook = { lines: [], down: false, url: '' };
  const server = createHttpServer(async (request, response) => {
    const body = await text(request).catch(() => null);
    if (!hook.down && body !== null) hook.lines.push(JSON.parse(body));
    response.writeHead(hook.down ? 503 : 200).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  hook.url = `http://127.0.0.1:${server.address().port}/`;
  return hook;
}

/** The line between a remote site and the broker. */
export async function openRelay() {
  const sockets = new Set();
  const relay = {
    target: 0,
    isCut: false,
    cut() {
      relay.isCut = true;
      for (const socket of sockets) socket.destroy();
    },
    close: () => server.close(),
  };
  const server = createServer((near) => {
    if (relay.isCut) return near.destroy();
    const far = connect(relay.target, '127.0.0.1');
    for (const [one, other] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(one);
      one
        .on('error', () => {})
        .on('close', () => sockets.delete(one) && other.destroy())
        .pipe(other);
    }
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return Object.assign(relay, { port: server.address().port });
}
