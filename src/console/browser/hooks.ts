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
