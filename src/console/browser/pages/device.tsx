import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { spellSpan } from '../../../detectors/wording.ts';
import { calendarOf, instantOf, isUtc, spellInstant } from '../../../domain/event-time.ts';
import type { DeviceView } from '../../views.ts';
import { instantOn, utcInstant } from '../format.ts';
import { useLive, useNow } from '../live.ts';
import { EndedCases, OpenCases } from '../parts/cases.tsx';
import { Checks } from '../parts/checks.tsx';
import { TrustTiles } from '../parts/trust.tsx';
import { placeFor, queryOf } from '../place.ts';
import { DevicePlots } from '../plots/device-plots.tsx';

/** Beyond the delay of a feed. */
const apartS = 3;

function factsOf({ status, axis }: DeviceView): (string | false | null)[] {
  const { kind, site, gnssTimeMs, utcMs, timeS, silentForS } = status;
  const instant = instantOf(status);
  const claimsOther =
    gnssTimeMs !== null && silentForS === 0 && Math.abs(gnssTimeMs - (utcMs ?? gnssTimeMs)) > 1000 * apartS;
  const start =
    isUtc(instant) || utcMs === null ? instantOn(axis, 0) : { clock: 'recorded' as const, atS: utcMs / 1000 - timeS };
  return [
    site.fixed ? `fixed ${kind}` : kind,
    site.name,
    ...Object.entries(site.labels).map(([name, label]) => `${name}: ${label}`),
    instant.clock !== 'arrival' &&
      `a recording${isUtc(start) ? ` that starts at ${spellInstant(start)}` : ''}, now at ${spellInstant(instant)}`,
    claimsOther && `it claims that it is ${calendarOf(utcInstant(gnssTimeMs))?.join(' ')}`,
  ];
}

export function DevicePage({ device }: { device: string }): JSX.Element {
  const live = useLive<DeviceView>(`api/device?${queryOf({ device })}`);
  const now = useNow(live);
  const { value, problem } = live;
  const details = useMemo(
    () =>
      value && (
        <>
          <DevicePlots plotted={value} />
          <Checks
            checks={value.status.votes.map((vote) => ({ vote, judgedShare: 1 }))}
            whole={false}
            missing={value.status.missingDetectors}
          />
        </>
      ),
    [value],
  );
  if (value === null)
    return (
      <p class="empty">
        {problem ?? 'Loading…'}{' '}
        {problem && !live.unreachable && <a href={placeFor('history', { device })}>Search its history</a>}
      </p>
    );
  const { trust, stale, cases } = value;
  const age = spellSpan(value.ageS + now.sinceS);
  return (
    <div class="stack">
      <header class="title">
        <div>
          <h1>{device}</h1>
          <p class="faint">{[...factsOf(value), `as of ${age} ago`].filter(Boolean).join(' · ')}</p>
        </div>
        <TrustTiles trust={trust} />
      </header>
      {stale && (
        <p class="banner warning">Nothing has come from this device for {age}. What follows is its last known state.</p>
      )}
      <OpenCases
        cases={cases.toSorted((one, other) => one.latest.devices.length - other.latest.devices.length)}
        now={now}
      />
      {details}
      <EndedCases cases={cases} device={device} />
    </div>
  );
}
