import { useEffect, useLayoutEffect, useState } from 'preact/hooks';

export interface Live<Value> {
  /** The last answer, kept while the server does not give another. */
  value: Value | null;
  /** What it answers, which is the earlier question for a moment after a change. */
  path: string | null;
  /** When it came, on the page's monotonic clock. */
  cameAtMs: number;
  problem: string | null;
  /** fixwatch did not answer at all. */
  unreachable: boolean;
}

const timeoutMs = 8000;
/** For questions to the history, which cost more and change less. */
export const slowRefreshMs = 15_000;

/** A page that was opened with credentials in its address may not fetch relative to it. */
export function urlOf(path: string): URL {
  return new URL(path, location.origin + location.pathname);
}

/** Only fixwatch's own words are shown. A proxy's page says nothing about the fleet. */
async function ask<Value>(path: string): Promise<Partial<Live<Value>>> {
  let how = '';
  try {
    const response = await fetch(urlOf(path), { signal: AbortSignal.timeout(timeoutMs) });
    if (!response.ok) how = ` (status ${response.status})`;
    const body = await response.json();
    if (response.ok) return { value: body, path, cameAtMs: performance.now(), problem: null, unreachable: false };
    if (typeof body.error === 'string' && response.status !== 502)
      return { value: null, problem: body.error, unreachable: false };
  } catch {
    // No answer, or none in JSON.
  }
  return { problem: `fixwatch does not answer${how}.`, unreachable: true };
}

/** Asks nothing while `path` is null. */
export function useLive<Value>(path: string | null, refreshMs = 2000): Live<Value> {
  const [live, setLive] = useState<Live<Value>>({
    value: null,
    path: null,
    cameAtMs: 0,
    problem: null,
    unreachable: false,
  });
  // At once, so that the answer to the last question cannot slip in.
  useLayoutEffect(() => {
    let timer: number | undefined;
    let ended = false;
    async function refresh(asked: string): Promise<void> {
      const news = await ask<Value>(asked);
      if (ended) return;
      setLive((before) => ({ ...before, ...news }));
      timer = window.setTimeout(() => refresh(asked), refreshMs);
    }
    if (path !== null) refresh(path);
    return () => {
      ended = true;
      clearTimeout(timer);
    };
  }, [path]);
  return live;
}

/** The server's time at its last answer, and the seconds since, which go on without one. */
export interface Now {
  answerMs: number;
  sinceS: number;
}

export function useNow({ value, cameAtMs }: Live<{ nowMs: number }>): Now {
  const [, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), 1000);
    return () => clearInterval(timer);
  }, []);
  return { answerMs: value?.nowMs ?? 0, sinceS: (performance.now() - cameAtMs) / 1000 };
}
