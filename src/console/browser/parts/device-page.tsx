import type { JSX } from 'preact';
import type { DeviceView } from '../../views.ts';
import { duration, type TimeAxis, utcDate, utcTime } from '../format.ts';
import { useLive } from '../hooks.ts';
import { DevicePlots } from '../plots/device-plots.tsx';
import { EndedCases, OpenCases } from './cases.tsx';
import { Checks } from './checks.tsx';
import { TimePanel } from './time.tsx';
import { TrustTiles } from './trust.tsx';

export function DevicePage({ device }: { device: string }): JSX.Element {
  const { value, problem } = useLive<DeviceView>(`api/device?${new URLSearchParams({ device })}`);
  if (value === null) return <p class="empty">{problem ?? 'Loading…'}</p>;
  const { status, trust, stale, ageS, history, cases, nowMs, timeBound } = value;
  const { gnssTimeMs, site, epoch } = status;
  const axis: TimeAxis = { utc: true, offsetS: nowMs / 1000 - ageS - status.timeS, label: 'UTC' };
  const facts = [
    site.fixed ? `fixed ${status.kind}` : status.kind,
    site.name,
    ...Object.entries(site.labels).map(([name, label]) => `${name}: ${label}`),
    gnssTimeMs !== null && `claims ${utcDate(gnssTimeMs)} ${utcTime(gnssTimeMs)} UTC`,
    `as of ${duration(ageS)} ago`,
  ];
  return (
    <div class="stack">
      <header class="title">
        <div>
          <h1>{device}</h1>
          <p class="faint">{facts.filter(Boolean).join(' · ')}</p>
        </div>
        <TrustTiles trust={trust} />
      </header>
      {stale && (
        <p class="banner warning">
          Nothing has come from this device for {duration(ageS)}. What follows is its last known state.
        </p>
      )}
      <OpenCases
        cases={cases.toSorted((one, other) => one.latest.devices.length - other.latest.devices.length)}
        nowMs={nowMs}
      />
      {timeBound && <TimePanel bound={timeBound} />}
      <DevicePlots
        history={history}
        axis={axis}
        skies={epoch && (epoch.signals.length > 0 || epoch.signalsLost) ? [['Sky', epoch.signals]] : []}
      />
      <Checks
        checks={status.votes.map((vote) => ({ vote, judgedShare: 1 }))}
        whole={false}
        missing={status.missingDetectors}
      />
      <EndedCases cases={cases} />
    </div>
  );
}
