import type { JSX } from 'preact';
import { belongingOf } from '../../search.ts';
import type { CaseView, DeviceRow, FleetView } from '../../views.ts';
import { counted } from '../../wording.ts';
import { type Live, useNow } from '../live.ts';
import { FleetMap } from '../map/fleet-map.tsx';
import { CaseCard, EndedCases, isOpen, OpenCases } from '../parts/cases.tsx';
import { conditionOf } from '../parts/device-list.tsx';

interface Props {
  live: Live<FleetView>;
  view: FleetView;
  /** Those that match the search, and are in the incident. */
  rows: DeviceRow[];
  search: string;
  incident: CaseView | null;
  /** The view's alerts are those for this search and incident, and not for the last page. */
  answered: boolean;
}

/** A page that shows a part of the fleet must not pass for all of it. */
function Elsewhere({ view, rows }: Pick<Props, 'view' | 'rows'>): JSX.Element | null {
  const alarmed = (some: DeviceRow[]): number => some.filter((row) => conditionOf(row).tone === 'alarm').length;
  const count = alarmed(view.devices) - alarmed(rows);
  if (count === 0) return null;
  return (
    <a class="elsewhere alarm cause" href="#fleet">
      {counted(count, 'other device')} {count === 1 ? 'is' : 'are'} in alarm now.
    </a>
  );
}

/** The fleet, or an incident and its members. */
export function Overview({ live, view, rows, search, incident, answered }: Props): JSX.Element {
  const now = useNow(live);
  const cases = view.cases.filter(belongingOf(search, incident));
  const { unlistedCases } = view;
  function calm(): string {
    if (!answered) return live.problem === null ? 'Loading…' : 'The alerts are not known.';
    if (live.problem !== null) return 'No such alert was open at the last answer.';
    if (search) return 'No open alert matches the search.';
    return view.devices.length > 0 ? 'No open alert.' : 'No device has reported yet.';
  }
  const circled = incident ? [incident] : cases.filter(isOpen);
  return (
    <div class="overview">
      <div class="stack">
        {(incident || search) && <Elsewhere view={view} rows={rows} />}
        {incident && <CaseCard shown={incident} now={now} />}
        {!incident && !cases.some(isOpen) && <p class="empty">{calm()}</p>}
        <OpenCases cases={cases} now={now} />
        {unlistedCases > 0 && <p class="note">And {counted(unlistedCases, 'more open alert')}; search for them.</p>}
        <EndedCases cases={cases} />
      </div>
      <FleetMap rows={rows} areas={circled.flatMap(({ latest }) => latest.area ?? [])} settings={view.map} />
    </div>
  );
}
