import { type JSX, render } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Case } from '../../sinks/alert-book.ts';
import type { DeviceRow, FleetView } from '../views.ts';
import { counted, type Tone } from '../wording.ts';
import { utcTime } from './format.ts';
import { useLive, usePlace } from './hooks.ts';
import { EndedCases, OpenCases } from './parts/cases.tsx';
import { conditionOf, DeviceList } from './parts/device-list.tsx';
import { DevicePage } from './parts/device-page.tsx';
import { FleetMap } from './plots/fleet-map.tsx';

const tallies: [Tone, string][] = [
  ['alarm', 'in alarm'],
  ['warning', 'with a warning'],
  ['unknown', 'unknown'],
  ['good', 'fine'],
];

function matching(rows: DeviceRow[], search: string, incident: Case | undefined): DeviceRow[] {
  const words = search.toLowerCase().split(/\s+/);
  const members = incident && new Set(incident.latest.devices);
  return rows.filter((row) => {
    const text = `${row.device} ${row.site ?? ''} ${row.kind} ${conditionOf(row).title}`.toLowerCase();
    return (!members || members.has(row.device)) && words.every((word) => text.includes(word));
  });
}

function TopBar({ view, live }: { view: FleetView | null; live: boolean }): JSX.Element {
  const tones = useMemo(() => view?.devices.map((row) => conditionOf(row).tone) ?? [], [view]);
  const count = (tone: Tone): number => tones.filter((other) => other === tone).length;
  useEffect(() => {
    const state = live ? count('alarm') > 0 && `${count('alarm')} in alarm` : 'No answer';
    document.title = state ? `${state} · fixwatch` : 'fixwatch';
  });
  return (
    <header class="top">
      <a class="brand" href="#fleet">
        <img src="icon.svg" alt="" />
        fixwatch
      </a>
      {tallies.map(([tone, meaning]) => (
        <span key={tone} class={`tally ${count(tone) > 0 ? tone : 'faint'}`}>
          <b>{count(tone).toLocaleString('en')}</b> {meaning}
        </span>
      ))}
      <span class="clock faint">{view && `${live ? 'Live' : 'Last answer'} ${utcTime(view.nowMs)} UTC`}</span>
      <a href="runbook">Runbook</a>
    </header>
  );
}

function Overview({ view, rows, incident }: { view: FleetView; rows: DeviceRow[]; incident?: Case }): JSX.Element {
  const cases = incident ? [incident] : view.cases;
  const open = cases.filter(({ latest }) => latest.state === 'firing');
  return (
    <div class="overview">
      <div class="stack">
        {open.length === 0 && (
          <p class="empty">{view.devices.length > 0 ? 'No open alert.' : 'No device has reported yet.'}</p>
        )}
        <OpenCases cases={cases} nowMs={view.nowMs} />
        {view.unlistedCases > 0 && (
          <p class="note">And {counted(view.unlistedCases, 'more open alert')}; see the list of devices.</p>
        )}
        <EndedCases cases={cases} />
      </div>
      <FleetMap key={incident?.latest.id} rows={rows} areas={open.flatMap(({ latest }) => latest.area ?? [])} />
    </div>
  );
}

function Console(): JSX.Element {
  const { value: view, problem } = useLive<FleetView>('api/fleet');
  const place = usePlace();
  const [search, setSearch] = useState('');
  const device = place.get('device');
  const incident = view?.cases.find(({ latest }) => latest.id === place.get('incident'));
  const rows = useMemo(() => matching(view?.devices ?? [], search, incident), [view, search, incident]);
  return (
    <div class={problem === null ? 'console' : 'console outdated'}>
      <TopBar view={view} live={problem === null} />
      <div role="alert" class="banners">
        {(problem === null ? (view?.warnings ?? []) : [problem]).map((warning) => (
          <p key={warning} class="banner alarm">
            {warning}
          </p>
        ))}
      </div>
      <nav>
        <input
          type="search"
          placeholder="Search by name, site or cause"
          aria-label="Search"
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
        <p class="list-head faint">
          <span>{counted(rows.length, incident ? 'member' : 'device')}</span>
          <span class="marks">
            <span>Pos</span>
            <span>Time</span>
            <span>Sig</span>
          </span>
        </p>
        <DeviceList key={search} rows={rows} current={device} />
      </nav>
      <main key={device}>
        {(device !== null || incident) && (
          <a class="back" href="#fleet">
            ← Whole fleet
          </a>
        )}
        {device === null ? (
          view && <Overview view={view} rows={rows} incident={incident} />
        ) : (
          <DevicePage device={device} />
        )}
      </main>
    </div>
  );
}

render(<Console />, document.getElementById('console') as HTMLElement);
