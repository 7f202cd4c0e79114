import type { JSX } from 'preact';
import { headlines } from '../../../fusion/summary.ts';
import type { Case } from '../../../sinks/alert-book.ts';
import { devicePlace, placeOf } from '../../../sinks/links.ts';
import { duration, utcDate, utcTime } from '../format.ts';
import { AlertCard, subjectOf } from './alert-card.tsx';

const maxNamed = 8;

function whenOf({ onsetAtMs }: Case, nowMs: number): string {
  return onsetAtMs === null ? '' : `for ${duration((nowMs - onsetAtMs) / 1000)}, since ${utcTime(onsetAtMs)} UTC`;
}

export function OpenCases({ cases, nowMs }: { cases: Case[]; nowMs: number }): JSX.Element[] {
  return cases
    .filter(({ latest }) => latest.state === 'firing')
    .map((open) => {
      const { id, scope, devices } = open.latest;
      return (
        <AlertCard key={id} alert={open.latest} when={whenOf(open, nowMs)} linked>
          {scope !== 'device' && <dt>Devices</dt>}
          {scope !== 'device' && (
            <dd class="members">
              {devices.slice(0, maxNamed).map((device) => (
                <a key={device} href={devicePlace(device)}>
                  {device}
                </a>
              ))}
              {devices.length > maxNamed && <a href={placeOf(open.latest)}>and {devices.length - maxNamed} more</a>}
            </dd>
          )}
        </AlertCard>
      );
    });
}

export function EndedCases({ cases }: { cases: Case[] }): JSX.Element | null {
  const ended = cases.filter(({ latest }) => latest.state === 'resolved');
  if (ended.length === 0) return null;
  return (
    <section class="panel">
      <h3>Ended</h3>
      <table>
        <tbody>
          {ended.map(({ onsetAtMs, latest }) => (
            <tr key={latest.id} title={latest.summary}>
              <td>
                {headlines[latest.cause]} on <a href={placeOf(latest)}>{subjectOf(latest)}</a>
              </td>
              <td class="figure faint">{onsetAtMs && `${utcDate(onsetAtMs)} ${utcTime(onsetAtMs)}`}</td>
              <td class="figure">
                {onsetAtMs && latest.receivedAtMs && duration((latest.receivedAtMs - onsetAtMs) / 1000)}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
