import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { hostname } from 'node:os';
import { promisify } from 'node:util';
import { constants, gzip } from 'node:zlib';
import { FixwatchError, messageOf } from '../domain/errors.ts';
import { isLoopback, presentsToken, tokenFor } from './access.ts';

export interface Reply {
  status: number;
  type: string;
  body: string | Buffer;
  headers?: Record<string, string>;
  /** An origin beside this server's from which the page may load images. */
  imagesFrom?: string;
}

export interface Route {
  /** Tells nothing about the fleet, so it needs no token. */
  open?: true;
  answer(query: URLSearchParams): Reply | Promise<Reply>;
}

export interface Server {
  url: string;
  close(): Promise<void>;
}

export const text = (status: number, message: string): Reply => ({
  status,
  type: 'text/plain; charset=utf-8',
  body: `${message}\n`,
});
export const json = (status: number, value: unknown): Reply => ({
  status,
  type: 'application/json',
  body: `${JSON.stringify(value)}\n`,
});

const compress = promisify(gzip);
const minCompressedBytes = 4096;
const policy =
  "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; " +
  "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; img-src 'self'";
const commonHeaders = {
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-store',
  vary: 'accept-encoding',
  allow: 'GET, HEAD',
};

async function replyTo(request: IncomingMessage, routes: Map<string, Route>, token: string | null): Promise<Reply> {
  const url = URL.parse(`http://${request.headers.host ?? 'localhost'}${request.url}`);
  if (url === null) return text(400, 'Bad request.');
  const route = routes.get(url.pathname);
  if (route === undefined) return text(404, 'No such page.');
  if (request.method !== 'GET' && request.method !== 'HEAD') return text(405, 'This server is read-only.');
  // A web page could otherwise read the fleet, through a name of its own that resolves to loopback.
  if (!route.open && token === null && !isLoopback(url.hostname))
    return text(403, 'Without FIXWATCH_TOKEN, this server answers only as localhost.');
  if (!route.open && token !== null && !presentsToken(request.headers.authorization, token))
    return text(401, 'Give the token: as a bearer token, or as the password of any user.');
  return route.answer(url.searchParams);
}

async function send(reply: Reply, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { status, type, body, headers, imagesFrom } = reply;
  const packs = body.length >= minCompressedBytes && /\bgzip\b/.test(request.headers['accept-encoding'] ?? '');
  const bytes = packs ? await compress(body, { level: constants.Z_BEST_SPEED }) : body;
  response.writeHead(status, {
    ...commonHeaders,
    'content-security-policy': imagesFrom ? `${policy} ${imagesFrom}` : policy,
    ...headers,
    'content-type': type,
    ...(packs && { 'content-encoding': 'gzip' }),
    ...(status === 401 && { 'www-authenticate': 'Basic realm="fixwatch", charset="UTF-8"' }),
  });
  response.end(bytes);
}

export async function serve(routes: Map<string, Route>, port: number, host = '127.0.0.1'): Promise<Server> {
  const token = tokenFor(host);
  const server = createServer(async (request, response) => {
    const reply = await replyTo(request, routes, token).catch((error) => {
      console.error(error);
      return text(500, 'Internal error; the log has the details.');
    });
    await send(reply, request, response);
  });
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw new FixwatchError(
      'unavailable',
      `cannot serve on ${host} port ${port}: ${messageOf(error)}; choose another with --port`,
    );
  }
  const name = host === '0.0.0.0' || host === '::' ? hostname() : host;
  return {
    url: `http://${name.includes(':') ? `[${name}]` : name}:${(server.address() as AddressInfo).port}`,
    async close(): Promise<void> {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
