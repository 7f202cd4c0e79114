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

/** A redirect is not followed, because it would turn a POST into a GET. */
async function answerTo(url: URL, init: RequestInit): Promise<Response> {
  const response = await fetch(url, { ...init, redirect: 'manual' });
  await response.body?.cancel();
  return response;
}

/** Any answer has the date, also that of a proxy which lets only the API through. */
export async function serverTimeMs(url: URL, init: RequestInit): Promise<number> {
  return Date.parse((await answerTo(url, init)).headers.get('date') ?? '') || Date.now();
}

export async function request(url: URL, init: RequestInit): Promise<void> {
  const { ok, status } = await answerTo(url, init);
  if (ok) return;
  const problem = `HTTP status ${status}`;
  throw refusals.has(status) ? new Refusal(problem) : new Error(problem);
}
