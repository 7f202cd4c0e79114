import type { JSX } from 'preact';
import type { Aspect, AspectTrust, Trust } from '../../../domain/records.ts';
import type { Tone } from '../../wording.ts';

export const aspectTitles: [Aspect, string][] = [
  ['position', 'Position'],
  ['time', 'Time'],
  ['signal', 'Signal'],
];
export const trustTitles: Record<Trust, string> = {
  trusted: 'trusted',
  unknown: 'unknown',
  suspect: 'suspect',
  untrusted: 'not trusted',
};
export const trustTones: Record<Trust, Tone> = {
  trusted: 'good',
  unknown: 'unknown',
  suspect: 'warning',
  untrusted: 'alarm',
};
/** So that colour is never the only sign. */
const marks: Record<Trust, string> = { trusted: '✓', unknown: '?', suspect: '!', untrusted: '✕' };

export function TrustMarks({ trust }: { trust: AspectTrust }): JSX.Element {
  return (
    <span class="marks">
      {aspectTitles.map(([aspect, title]) => (
        <span key={aspect} class={trustTones[trust[aspect]]} title={`${title}: ${trustTitles[trust[aspect]]}`}>
          {marks[trust[aspect]]}
        </span>
      ))}
    </span>
  );
}

export function TrustTiles({ trust }: { trust: AspectTrust }): JSX.Element {
  return (
    <div class="tiles">
      {aspectTitles.map(([aspect, title]) => (
        <div key={aspect} class={trustTones[trust[aspect]]}>
          {title} <b>{trustTitles[trust[aspect]]}</b>
        </div>
      ))}
    </div>
  );
}
