import type { RefObject } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';

export function useSize<Element extends HTMLElement>(): [RefObject<Element | null>, width: number, height: number] {
  const ref = useRef<Element>(null);
  const [[width, height], setSize] = useState([0, 0]);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setSize([contentRect.width, contentRect.height]));
    observer.observe(ref.current as Element);
    return () => observer.disconnect();
  }, []);
  return [ref, width, height];
}

const dark = matchMedia('(prefers-color-scheme: dark)');

/** A canvas cannot use the style sheet's colours by name, and must be redrawn when this changes. */
export function useDark(): boolean {
  const [isDark, setDark] = useState(dark.matches);
  useEffect(() => {
    const update = (): void => setDark(dark.matches);
    dark.addEventListener('change', update);
    return () => dark.removeEventListener('change', update);
  }, []);
  return isDark;
}

export function colour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

export interface Live<Value> {
  /** The last answer, kept while the server does not give another. */
  value: Value | null;
  problem: string | null;
}

const refreshMs = 2000;
const timeoutMs = 8000;

export function useLive<Value>(path: string): Live<Value> {
  const [live, setLive] = useState<Live<Value>>({ value: null, problem: null });
  useEffect(() => {
    let timer: number | undefined;
    let ended = false;
    async function refresh(): Promise<void> {
      try {
        // A page that was opened with credentials in its address may not fetch relative to it.
        const url = new URL(path, location.origin + location.pathname);
        const response = await fetch(url, { signal: AbortSignal.timeout(timeoutMs) });
        if (response.ok) setLive({ value: await response.json(), problem: null });
        else setLive({ value: null, problem: await response.text() });
      } catch {
        setLive(({ value }) => ({ value, problem: 'fixwatch does not answer. What you see is out of date.' }));
      }
      if (!ended) timer = window.setTimeout(refresh, refreshMs);
    }
    refresh();
    return () => {
      ended = true;
      clearTimeout(timer);
    };
  }, [path]);
  return live;
}

/** The part of the address after `#`, which says what the console shows. */
export function usePlace(): URLSearchParams {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const update = (): void => setHash(location.hash);
    addEventListener('hashchange', update);
    return () => removeEventListener('hashchange', update);
  }, []);
  return new URLSearchParams(hash.slice(1));
}
