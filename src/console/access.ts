import { createHash, timingSafeEqual } from 'node:crypto';
import { BlockList, isIP } from 'node:net';
import { FixwatchError } from '../domain/errors.ts';
import { readSecret } from '../topology/secret.ts';

const minTokenLength = 16;
const loopback = new BlockList();
loopback.addSubnet('127.0.0.0', 8);
loopback.addAddress('::1', 'ipv6');

export function isLoopback(host: string): boolean {
  const address = host.replace(/^\[|\]$/g, '');
  const family = isIP(address);
  return family === 0 ? address.toLowerCase() === 'localhost' : loopback.check(address, family === 6 ? 'ipv6' : 'ipv4');
}

/** Null only on loopback. */
export function tokenFor(host: string): string | null {
  const { FIXWATCH_TOKEN, FIXWATCH_TOKEN_FILE: file } = process.env;
  const token = file ? readSecret({ file }, '.', 'FIXWATCH_TOKEN_FILE') : FIXWATCH_TOKEN?.trim() || null;
  if (token === null ? isLoopback(host) : token.length >= minTokenLength) return token;
  throw new FixwatchError(
    'bad-config',
    `serving on ${host} needs a token of ${minTokenLength} or more characters: set FIXWATCH_TOKEN or ` +
      'FIXWATCH_TOKEN_FILE (make one with `openssl rand -hex 16`)',
  );
}

/** A bearer token from programs; from browsers, basic authentication with the token as any user's password. */
export function presentsToken(authorization: string | undefined, token: string): boolean {
  const [, scheme = '', value = ''] = /^(bearer|basic) +(.*)$/i.exec(authorization ?? '') ?? [];
  const given =
    scheme.toLowerCase() === 'basic'
      ? Buffer.from(value, 'base64')
          .toString()
          .replace(/^[^:]*:/, '')
      : value;
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return timingSafeEqual(digest(given), digest(token));
}
