import { FixwatchError } from '../../domain/errors.ts';
import { openSocket } from './network.ts';
import type { Source } from './source.ts';

const maxHeaderBytes = 16_384;
const maxRedirects = 5;

interface Answer {
  headerBytes: number;
  chunked: boolean;
  location: string | null;
}

function unavailable(message: string): FixwatchError {
  return new FixwatchError('unavailable', message);
}

/** What a caster says before the data, or null while that is incomplete. Node's HTTP client refuses NTRIP 1's `ICY`. */
function answerOf(text: string): Answer | null {
  const status = /^(\S+) (\d{3}).*\r?\n/.exec(text);
  if (status === null) return null;
  const [line, protocol, code] = status;
  const redirects = /^30[12378]$/.test(code);
  if (code === '401' || code === '403') throw unavailable('the caster refuses the user name or password; check both');
  if (protocol === 'SOURCETABLE' || code === '404' || /^content-type: *gnss\/sourcetable/im.test(text))
    throw unavailable('the caster has no such mountpoint; check its source table');
  if (code !== '200' && !redirects) throw unavailable(`the caster answers with status ${code}`);
  if (protocol === 'ICY') return { headerBytes: line.length, chunked: false, location: null };
  const header = /^.*?\r?\n\r?\n/s.exec(text)?.[0];
  if (header === undefined) return null;
  const location = redirects ? (/^location: *(\S*)/im.exec(header)?.[1] ?? '') : null;
  return { headerBytes: header.length, chunked: /^transfer-encoding:.*chunked/im.test(header), location };
}

/** Takes the chunk sizes of HTTP/1.1 out of a stream (RFC 9112, section 7.1). */
function chunkDecoder(): (bytes: Buffer) => Buffer {
  let left = 0;
  let line = '';
  return (bytes) => {
    const pieces: Buffer[] = [];
    for (let at = 0; at < bytes.length; ) {
      if (left > 0) {
        const piece = bytes.subarray(at, at + left);
        pieces.push(piece);
        left -= piece.length;
        at += piece.length;
      } else if (bytes[at++] !== 0x0a) line = (line + String.fromCharCode(bytes[at - 1])).slice(0, 16);
      else {
        left = line.trim() === '' ? 0 : Number.parseInt(line, 16);
        if (!(left >= 0)) throw unavailable('the caster announces chunks and sends none');
        line = '';
      }
    }
    return Buffer.concat(pieces);
  };
}

/** The password goes only to the host that the user named, and never from TLS to a plain connection. */
function redirected(source: Source, location: string): Source {
  const secure = source.scheme === 'ntrips';
  const base = `${secure ? 'https' : 'http'}://${source.host.includes(':') ? `[${source.host}]` : source.host}:${source.port}`;
  const url = location !== '' && URL.canParse(location, base) ? new URL(location, base + source.path) : null;
  if (url === null || !(secure ? /^https:$/ : /^https?:$/).test(url.protocol))
    throw unavailable(`the caster redirects to no ${secure ? 'https' : 'http'} address`);
  const [scheme, port] = url.protocol === 'https:' ? (['ntrips', 443] as const) : (['ntrip', 80] as const);
  const host = url.hostname.replace(/[[\]]/g, '');
  if (source.user !== '' && host !== source.host.toLowerCase())
    throw unavailable(`the caster redirects to ${url.host}; name that host in the URL if it may have the password`);
  return { ...source, scheme, host, port: Number(url.port || port), path: url.pathname + url.search };
}

/** Asks in NTRIP 1, which casters of both versions understand, and takes the answer of either. */
export async function* ntripBytes(source: Source, signal: AbortSignal, redirects = 0): AsyncGenerator<Buffer> {
  const socket = await openSocket(source, signal);
  const password = source.password || (process.env.FIXWATCH_NTRIP_PASSWORD ?? '');
  const request = [`GET ${source.path} HTTP/1.0`, `Host: ${source.host}:${source.port}`, 'User-Agent: NTRIP fixwatch'];
  if (source.user) request.push(`Authorization: Basic ${Buffer.from(`${source.user}:${password}`).toString('base64')}`);
  socket.write(`${request.join('\r\n')}\r\n\r\n`);
  const decodeChunks = chunkDecoder();
  let answer: Answer | null = null;
  let head: Buffer = Buffer.alloc(0);
  for await (let bytes of socket) {
    if (answer === null) {
      head = Buffer.concat([head, bytes]);
      answer = answerOf(head.toString('latin1', 0, maxHeaderBytes));
      if (answer === null && head.length > maxHeaderBytes)
        throw unavailable('this is no NTRIP caster; check the port, or use tcp://');
      if (answer === null) continue;
      if (answer.location !== null) break;
      bytes = head.subarray(answer.headerBytes);
    }
    if (answer.chunked) bytes = decodeChunks(bytes);
    if (bytes.length > 0) yield bytes;
  }
  if (typeof answer?.location !== 'string') return;
  if (redirects >= maxRedirects) throw unavailable('the caster redirects in a circle');
  yield* ntripBytes(redirected(source, answer.location), signal, redirects + 1);
}
