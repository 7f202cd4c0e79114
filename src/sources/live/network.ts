import { createSocket } from 'node:dgram';
import { on, once } from 'node:events';
import { connect, isIP, isIPv6, type Socket } from 'node:net';
import { addAbortSignal } from 'node:stream';
import { FixwatchError } from '../../domain/errors.ts';
import type { Source } from './source.ts';

const connectTimeoutMs = 10_000;
/** Three epochs of the slowest feed. A peer that lost power leaves the connection open and silent. */
const stallTimeoutMs = 90_000;
const maxHeaderBytes = 16_384;
/** A sender of datagrams cannot be held back, so past this many they are dropped and counted. */
const maxWaitingDatagrams = 10_000;

async function openSocket({ scheme, host, port }: Source, signal: AbortSignal): Promise<Socket> {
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

/** The length of a caster's answer before the data, or null while it is incomplete. */
function ntripHeaderLength(answer: string): number | null {
  const status = /^(\S+) (\d{3}).*\r?\n/.exec(answer);
  if (status === null) return null;
  const [line, protocol, code] = status;
  if (code === '401' || code === '403')
    throw new FixwatchError('unavailable', 'the caster refuses the user name or password; check both');
  if (protocol === 'SOURCETABLE' || code === '404' || /^content-type: *gnss\/sourcetable/im.test(answer))
    throw new FixwatchError('unavailable', 'the caster has no such mountpoint; check its source table');
  if (code !== '200') throw new FixwatchError('unavailable', `the caster answers with status ${code}`);
  if (protocol === 'ICY') return line.length;
  const end = /\r?\n\r?\n/.exec(answer);
  return end && end.index + end[0].length;
}

/** Asks in NTRIP 1, which casters of both versions answer with a plain stream. */
export async function* ntripBytes(source: Source, signal: AbortSignal): AsyncGenerator<Buffer> {
  const socket = await openSocket(source, signal);
  const password = source.password || (process.env.FIXWATCH_NTRIP_PASSWORD ?? '');
  const request = [`GET ${source.path} HTTP/1.0`, `Host: ${source.host}:${source.port}`, 'User-Agent: NTRIP fixwatch'];
  if (source.user) request.push(`Authorization: Basic ${Buffer.from(`${source.user}:${password}`).toString('base64')}`);
  socket.write(`${request.join('\r\n')}\r\n\r\n`);
  let answer: Buffer | null = Buffer.alloc(0);
  for await (const chunk of socket) {
    if (answer === null) {
      yield chunk;
      continue;
    }
    answer = Buffer.concat([answer, chunk]);
    const headerLength = ntripHeaderLength(answer.toString('latin1', 0, maxHeaderBytes));
    if (headerLength !== null) {
      if (answer.length > headerLength) yield answer.subarray(headerLength);
      answer = null;
    } else if (answer.length > maxHeaderBytes)
      throw new FixwatchError('unavailable', 'this is no NTRIP caster; check the port, or use tcp://');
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
