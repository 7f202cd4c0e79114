// The part of the address after `#` says what the console shows.
import { useLayoutEffect, useState } from 'preact/hooks';

type Fields = Record<string, string | null | undefined>;

/** Those with a value. */
export function queryOf(fields: Fields): URLSearchParams {
  return new URLSearchParams(Object.entries(fields).filter((entry): entry is [string, string] => Boolean(entry[1])));
}

/** Of a page that is named by a word alone. */
export function placeFor(page: string, fields: Fields = {}): string {
  return `#${[page, String(queryOf(fields))].filter(Boolean).join('&')}`;
}

const unsearched = (hash: string): string => hash.replace(/&q=[^&]*/, '').replace(/^#?$/, '#fleet');

/** By place, a selector for the link by which it was left. */
const exits = new Map<string, string>();

function noteExit(hash: string): void {
  const link = document.activeElement?.closest('a[href^="#"]');
  const part = link?.closest('main, .devices')?.localName;
  if (link && part) exits.set(hash, `${part} a[href="${CSS.escape(link.getAttribute('href') as string)}"]`);
}

/** A new page is entered at its top, and one that was left by a link at that link. */
function enter(hash: string): () => void {
  const main = document.querySelector('main') as HTMLElement;
  main.focus({ preventScroll: true });
  for (const scroller of [window, main]) scroller.scrollTo(0, 0);
  const wanted = exits.get(hash) ?? (hash === '#devices' ? '.device-row' : null);
  exits.delete(hash);
  if (wanted === null) return () => {};
  // Its page may have to be fetched first.
  const observer = new MutationObserver(look);
  function look(): void {
    const target = document.querySelector<HTMLElement>(wanted as string);
    const waiting = document.activeElement === main;
    if (waiting) target?.focus();
    if (!waiting || target !== null) observer.disconnect();
  }
  observer.observe(document.body, { childList: true, subtree: true });
  look();
  return () => observer.disconnect();
}

/** The search belongs to the place: a link leaves it behind, and Back returns to it. */
export function usePlace(): [place: URLSearchParams, setSearch: (search: string) => void] {
  const [{ hash, moves }, setPlace] = useState({ hash: location.hash, moves: 0 });
  useLayoutEffect(() => {
    function move({ oldURL }: HashChangeEvent): void {
      noteExit(unsearched(new URL(oldURL).hash));
      setPlace((before) => ({ hash: location.hash, moves: before.moves + 1 }));
    }
    addEventListener('hashchange', move);
    return () => removeEventListener('hashchange', move);
  }, []);
  useLayoutEffect(() => (moves > 0 ? enter(unsearched(hash)) : undefined), [moves]);
  function setSearch(search: string): void {
    history.replaceState(null, '', placeFor(unsearched(hash).slice(1), { q: search }));
    setPlace({ hash: location.hash, moves });
  }
  return [new URLSearchParams(hash.slice(1)), setSearch];
}
