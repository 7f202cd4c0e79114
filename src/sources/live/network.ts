import { createSocket } from 'node:dgram';
import { on, once } from 'node:events';
import { connect, isIP, isIPv6, type Socket } from 'node:net';
import { addAbortSignal } from 'node:stream';
import type { Source } from './source.ts';

const connectTimeoutMs = 10_000;
/** Three epochs of the slowest feed. A peer that lost power leaves the connection open and silent. */
const stallTimeoutMs = 90_000;
/** A sender of datagrams cannot be held back, so past this many they are dropped and counted. */
const maxWaitingDatagrams = 10_000;

export async function openSocket({ scheme, host, port }: Source, signal: AbortSignal): Promise<Socket> {
  const secure = scheme === 'ntrips';
  const socket = secure
    ? (await import('node:tls')).connect({ host, port, servername: isIP(host) ? undefined : host })
    : connect({ host, port });
  addAbortSignal(signal, socket);
  socket.on('timeout', () => socket.destroy(new Error('timed out')));
  socket.setTimeout(connectTimeoutMs);
  await once(socket, secure ? 'secureConnect' : 'connect');
  return socket.setTimeout(stallTimeoutMs);
}

export async function* tcpBytes(source: Source, signal: AbortSignal): AsyncGenerator<Buffer> {
  yield* await openSocket(source, signal);
}

export async function* gpsdBytes(source: Source, signal: AbortSignal): AsyncGenerator<Buffer> {
  const socket = await openSocket(source, signal);
  const mode = source.raw ? { raw: 2 } : { json: true, pps: true };
  socket.write(`?WATCH=${JSON.stringify({ enable: true, ...mode, device: source.path || undefined })};\n`);
  if (!source.raw) return yield* socket;
  // gpsd greets in JSON before the receiver's own bytes begin.
  let greeting = true;
  for await (const chunk of socket) {
    greeting &&= chunk.toString('latin1', 0, 9) === '{"class":';
    if (!greeting) yield chunk;
  }
}

export interface Datagram extends Buffer {
  /** Its address and port. */
  sender?: string;
}

export async function* udpBytes(
  { host, port }: Source,
  signal: AbortSignal,
  dropped: () => void,
): AsyncGenerator<Datagram> {
  const socket = createSocket({ type: isIPv6(host) ? 'udp6' : 'udp4', recvBufferSize: 4 << 20 });
  let waiting = 0;
  socket.on('message', (datagram: Datagram, from) => {
    if (waiting >= maxWaitingDatagrams) return dropped();
    waiting++;
    datagram.sender = `${from.address}:${from.port}`;
    socket.emit('kept', datagram);
  });
  try {
    const datagrams = on(socket, 'kept', { signal });
    socket.bind(port, host);
    for await (const [datagram] of datagrams) {
      waiting--;
      yield datagram;
    }
  } finally {
    socket.close();
  }
}
