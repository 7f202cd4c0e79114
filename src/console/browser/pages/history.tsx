import type { JSX } from 'preact';
import type { Cause } from '../../../domain/records.ts';
import { causeName } from '../../../domain/votes.ts';
import { headlines } from '../../../fusion/summary.ts';
import type { AlertsView } from '../../../history/views.ts';
import { belongingOf } from '../../search.ts';
import type { DeviceRow } from '../../views.ts';
import { counted } from '../../wording.ts';
import { slowRefreshMs, useLive } from '../live.ts';
import { CaseList } from '../parts/cases.tsx';
import { Filters, fieldsOf } from '../parts/filters.tsx';
import { placeFor, queryOf } from '../place.ts';
import { PastPlots } from '../plots/past-plots.tsx';

const pageSize = 50;
const maxSuggestions = 500;

function Named({
  name,
  label,
  place,
  known,
}: {
  name: string;
  label: string;
  place: URLSearchParams;
  known: string[];
}): JSX.Element {
  return (
    <label>
      {label}
      <input name={name} list={`known-${name}`} defaultValue={place.get(name) ?? ''} />
      <datalist id={`known-${name}`}>
        {[...new Set(known)].slice(0, maxSuggestions).map((value) => (
          <option key={value} value={value} />
        ))}
      </datalist>
    </label>
  );
}

function Choice({
  name,
  label,
  place,
  options,
}: {
  name: string;
  label: string;
  place: URLSearchParams;
  options: string[][];
}): JSX.Element {
  return (
    <label>
      {label}
      <select name={name} aria-label={label}>
        {options.map(([value, title]) => (
          <option key={value} value={value} selected={value === (place.get(name) ?? '')}>
            {title}
          </option>
        ))}
      </select>
    </label>
  );
}

/** Past alerts by device, site, cause, place and time, and one device's plots over the period. */
export function HistoryPage({ place, devices }: { place: URLSearchParams; devices: DeviceRow[] }): JSX.Element {
  const filters = fieldsOf(place, ['device', 'site', 'cause', 'level', 'bbox', 'from', 'to']);
  const { device, site, from, to } = filters;
  const offset = Number(place.get('offset')) || 0;
  const { value, problem } = useLive<AlertsView>(
    `api/history/alerts?${queryOf({ ...filters, limit: String(pageSize), offset: String(offset) })}`,
    slowRefreshMs,
  );
  const alerts = value?.alerts.filter(belongingOf(place.get('q') ?? '', null)) ?? [];
  const page = (at: number): string => placeFor('history', { ...filters, offset: at > 0 ? String(at) : null });
  const report = (format: string): string => `api/history/report?${queryOf({ device, site, from, to, format })}`;
  const causes = Object.entries(headlines).map(([cause, title]) => [causeName(cause as Cause), title]);
  return (
    <div class="stack">
      <header class="title">
        <h1>History</h1>
        <p>
          Report for the period: <a href={report('html')}>HTML</a>, <a href={report('csv')}>CSV</a>
        </p>
      </header>
      <Filters page="history" place={place}>
        <Named name="device" label="Device" place={place} known={devices.map((row) => row.device)} />
        <Named name="site" label="Site" place={place} known={devices.flatMap((row) => row.site ?? [])} />
        <Choice name="cause" label="Cause" place={place} options={[['', 'Any'], ...causes]} />
        <Choice
          name="level"
          label="Level"
          place={place}
          options={[
            ['', 'Any'],
            ['alarm', 'Alarms only'],
          ]}
        />
        <label>
          Place, in degrees
          <input name="bbox" placeholder="west,south,east,north" defaultValue={place.get('bbox') ?? ''} />
        </label>
      </Filters>
      {problem !== null && <p class="banner warning">{problem}</p>}
      {value !== null && (
        <section class="panel long">
          <header>
            <h3>
              {alerts.length === 0 ? 'No alert matches' : `${counted(alerts.length, 'alert')}, newest first`}
              {(value.more || offset > 0) && `, on page ${Math.floor(offset / pageSize) + 1}`}
            </h3>
            <p class="members">
              {offset > 0 && <a href={page(offset - pageSize)}>Newer</a>}
              {value.more && <a href={page(offset + pageSize)}>Older</a>}
            </p>
          </header>
          <CaseList cases={alerts} />
        </section>
      )}
      {value !== null && device && <PastPlots device={device} from={from} to={to} />}
    </div>
  );
}
