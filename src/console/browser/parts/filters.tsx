import type { ComponentChildren, JSX } from 'preact';
import { placeFor } from '../place.ts';

/** A form whose fields are the address of its page, so that a result can be linked to. It adds the period. */
export function Filters({
  page,
  place,
  children,
}: {
  page: string;
  place: URLSearchParams;
  children?: ComponentChildren;
}): JSX.Element {
  function submit(event: SubmitEvent): void {
    event.preventDefault();
    const fields = [...new FormData(event.target as HTMLFormElement)].map(([name, value]) => [
      name,
      String(value).trim(),
    ]);
    location.hash = placeFor(page, Object.fromEntries(fields));
  }
  return (
    <form class="panel filters" onSubmit={submit}>
      {children}
      {Object.entries({ from: 'From, UTC', to: 'To, UTC' }).map(([name, label]) => (
        <label key={name}>
          {label}
          <input name={name} placeholder="2026-01-31 12:00" defaultValue={place.get(name) ?? ''} />
        </label>
      ))}
      <button type="submit">Show</button>
      <a class="clear" href={placeFor(page)}>
        Clear
      </a>
    </form>
  );
}

export function fieldsOf(place: URLSearchParams, names: string[]): Record<string, string | null> {
  return Object.fromEntries(names.map((name) => [name, place.get(name)]));
}
