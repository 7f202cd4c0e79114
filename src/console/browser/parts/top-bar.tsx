import type { JSX } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import { spellSpan } from '../../../detectors/wording.ts';
import { spellTimeOfDay } from '../../../domain/event-time.ts';
import type { FleetView } from '../../views.ts';
import type { Tone } from '../../wording.ts';
import { utcInstant } from '../format.ts';
import { type Live, useNow } from '../live.ts';
import { conditionOf } from './device-list.tsx';

const tallies: [Tone, string][] = [
  ['alarm', 'in alarm'],
  ['warning', 'with a warning'],
  ['unknown', 'unknown'],
  ['good', 'fine'],
];

interface Props {
  live: Live<FleetView>;
  search: string;
  onSearch(search: string): void;
  /** Enter in the search box. */
  onOpen(): void;
}

export function TopBar({ live: { value: view, problem }, search, onSearch, onOpen }: Props): JSX.Element {
  const tones = useMemo(() => view?.devices.map((row) => conditionOf(row).tone) ?? [], [view]);
  const count = (tone: Tone): number => tones.filter((other) => other === tone).length;
  useEffect(() => {
    const state = problem === null ? count('alarm') > 0 && `${count('alarm')} in alarm` : 'No answer';
    document.title = state ? `${state} · fixwatch` : 'fixwatch';
  });
  return (
    <header class="top">
      <a class="brand" href="#fleet">
        <img src="icon.svg" alt="" />
        fixwatch
      </a>
      <input
        type="search"
        placeholder="Search name, site, cause"
        aria-label="Search"
        value={search}
        onInput={(event) => onSearch(event.currentTarget.value)}
        onKeyDown={({ key }) => key === 'Enter' && onOpen()}
      />
      <p class="tallies">
        {tallies.map(([tone, meaning]) => (
          <span key={tone} class={`tally ${count(tone) > 0 ? tone : 'faint'}`}>
            <b>{view === null ? '?' : count(tone).toLocaleString('en')}</b> {meaning}
          </span>
        ))}
      </p>
      <span class="clock faint">
        {view && `${problem === null ? 'Live' : 'Last answer'} ${spellTimeOfDay(utcInstant(view.nowMs))} UTC`}
      </span>
      <nav class="pages" aria-label="Pages">
        <a href="#devices">Devices</a>
        <a href="#history">History</a>
        <a href="#interference">Interference</a>
        <a href="runbook">Runbook</a>
      </nav>
    </header>
  );
}

export function Banners({ live }: { live: Live<FleetView> }): JSX.Element {
  const { value: view, problem } = live;
  const { sinceS } = useNow(live);
  return (
    <div role="alert" class="banners">
      {problem !== null && (
        <p class="banner alarm">
          {problem} {view === null ? 'Nothing is known of the fleet.' : 'What you see is out of date'}
          {/* A screen reader would read each second's change aloud. */}
          {view !== null && <span aria-hidden="true">, by {spellSpan(sinceS)}.</span>}
        </p>
      )}
      {problem === null &&
        view?.warnings.map((warning) => (
          <p key={warning} class="banner alarm">
            {warning}
          </p>
        ))}
    </div>
  );
}
