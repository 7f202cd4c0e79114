import { Refusal } from './sink.ts';

export interface Endpoint {
  /** Without credentials, which `fetch` refuses and would quote in its error. */
  url: URL;
  headers: Record<string, string>;
}

/** Statuses that blame the message. All others can pass, or be mended by an operator. */
const refusals = new Set([400, 413, 422]);

export function endpointOf(address: string, token: string | null): Endpoint {
  const url = new URL(address);
  const headers: Record<string, string> = { 'content-type': 'application/json', 'user-agent': 'fixwatch' };
  if (url.username !== '') {
    const credentials = decodeURIComponent(`${url.username}:${url.password}`);
    headers.authorization = `Basic ${Buffer.from(credentials).toString('base64')}`;
    url.username = '';
    url.password = '';
  }
  if (token !== null) headers.authorization = `Bearer ${token}`;
  return { url, headers };
}

/** Gives the answer's headers. A redirect is not followed, because it would turn a POST into a GET. */
export async function request(url: URL, init: RequestInit): Promise<Headers> {
  const response = await fetch(url, { ...init, redirect: 'manual' });
  await response.body?.cancel();
  if (response.ok) return response.headers;
  const problem = `HTTP status ${response.status}`;
  throw init.body && refusals.has(response.status) ? new Refusal(problem) : new Error(problem);
}
