import { type JSX, render } from 'preact';
import { useMemo } from 'preact/hooks';
import { matcherOf } from '../search.ts';
import type { CaseView, DeviceRow, FleetView } from '../views.ts';
import { counted } from '../wording.ts';
import { useLive } from './live.ts';
import { DevicePage } from './pages/device.tsx';
import { HistoryPage } from './pages/history.tsx';
import { InterferencePage } from './pages/interference.tsx';
import { Overview } from './pages/overview.tsx';
import { PastAlertPage, usePastAlert } from './pages/past-alert.tsx';
import { placeOfCase } from './parts/cases.tsx';
import { conditionOf, DeviceList } from './parts/device-list.tsx';
import { Banners, TopBar } from './parts/top-bar.tsx';
import { placeFor, queryOf, usePlace } from './place.ts';

/** The first that the address names is shown. */
const pages = ['history', 'interference', 'alert', 'device', 'incident'] as const;

function matching(rows: DeviceRow[], search: string, incident: CaseView | null): DeviceRow[] {
  const matches = matcherOf(search);
  const members = incident && new Set(incident.latest.devices);
  return rows.filter((row) => {
    const { title, remark = '' } = conditionOf(row);
    const text = `${row.device} ${row.site ?? ''} ${row.kind} ${title} ${remark}`;
    return (!members || members.has(row.device)) && matches(text);
  });
}

function Console(): JSX.Element {
  const [place, setSearch] = usePlace();
  const page = pages.find((name) => place.has(name)) ?? 'fleet';
  const subject = place.get(page) ?? '';
  const search = place.get('q') ?? '';
  const incidentId = page === 'incident' ? subject : null;
  const path = `api/fleet?${queryOf({ q: search, incident: incidentId })}`;
  const live = useLive<FleetView>(path);
  const { value: view } = live;
  const known = view?.cases.find(({ latest }) => latest.id === incidentId) ?? view?.incident;
  const current = known?.latest.id === incidentId ? known : null;
  // One that ended long ago, or before a restart, is only in the history.
  const [past, absence] = usePastAlert(view && !current ? incidentId : null);
  const incident = current ?? past;
  const rows = useMemo(() => matching(view?.devices ?? [], search, incident), [view, search, incident]);

  function openFirst(): void {
    const named = rows.find(({ device }) => device.toLowerCase() === search.trim().toLowerCase()) ?? rows[0];
    if (named) location.hash = placeFor('', { device: named.device, q: search });
    else if (view?.cases[0]) location.hash = placeOfCase(view.cases[0]);
  }

  function content(): JSX.Element | null {
    if (page === 'device') return <DevicePage device={subject} />;
    if (page === 'alert') return <PastAlertPage id={subject} />;
    if (page === 'history') return <HistoryPage place={place} devices={view?.devices ?? []} />;
    if (view === null) return null;
    if (page === 'interference') return <InterferencePage place={place} settings={view.map} />;
    if (page === 'incident' && incident === null) return <p class="empty">{absence}</p>;
    return (
      <Overview live={live} view={view} rows={rows} search={search} incident={incident} answered={live.path === path} />
    );
  }

  const listed = page === 'fleet' || page === 'incident';
  const states = [live.problem !== null && 'outdated', search && 'searching', listed && 'listed'];
  return (
    <div class={['console', ...states].filter(Boolean).join(' ')}>
      <TopBar live={live} search={search} onSearch={setSearch} onOpen={openFirst} />
      <Banners live={live} />
      <main key={[...place].filter(([name]) => name !== 'q').join()} tabIndex={-1}>
        {page !== 'fleet' && (
          <a class="back" href="#fleet">
            ← Whole fleet
          </a>
        )}
        {content()}
      </main>
      <aside class="devices">
        <p class="list-head faint">
          <span>{view && counted(rows.length, incident ? 'member' : 'device')}</span>
          <span class="marks">
            <span>Pos</span>
            <span>Time</span>
            <span>Sig</span>
          </span>
        </p>
        <DeviceList key={search} rows={rows} current={page === 'device' ? subject : null} search={search} />
      </aside>
    </div>
  );
}

render(<Console />, document.getElementById('console') as HTMLElement);
