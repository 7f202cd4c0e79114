import type { ComponentChildren, JSX } from 'preact';
import type { Alert } from '../../../domain/records.ts';
import { headlines } from '../../../fusion/summary.ts';
import { certaintyOf, firstStepOf } from '../../../sinks/advice.ts';
import { placeOf, runbookAnchor } from '../../../sinks/links.ts';
import { counted, levelOf, toneOf } from '../../wording.ts';

interface Props {
  alert: Alert;
  when: string;
  /** In the console, where there are a device's page and the runbook to link to. */
  linked?: boolean;
  children?: ComponentChildren;
}

export function subjectOf({ scope, devices, site }: Alert): string {
  if (scope === 'device') return site === null || devices[0].includes(site) ? devices[0] : `${devices[0]} at ${site}`;
  return `${counted(devices.length, 'device')} ${scope === 'area' ? 'in one area' : 'at distant sites'}`;
}

/** The title already has what a device's summary opens with. */
export function findingOf({ summary, scope, devices }: Alert): string {
  const opening = ` on ${devices[0]}`;
  const at = scope === 'device' ? summary.indexOf(opening) : -1;
  return at < 0 ? summary : summary.slice(at + opening.length).replace(/^:? (.)/, (_, letter) => letter.toUpperCase());
}

/** Which device, what happened, how sure, and what to do. */
export function AlertCard({ alert, when, linked, children }: Props): JSX.Element {
  return (
    <article class={`card ${toneOf(alert)}`}>
      <header>
        <h2>
          <span class="cause">{headlines[alert.cause]}</span> on{' '}
          {linked ? <a href={placeOf(alert)}>{subjectOf(alert)}</a> : <bdi>{subjectOf(alert)}</bdi>}
        </h2>
        <span class="pill">{levelOf(alert)}</span>
        <span class="faint">{when}</span>
      </header>
      <dl>
        <dt>What</dt>
        <dd>{findingOf(alert)}</dd>
        <dt>How sure</dt>
        <dd>
          {certaintyOf(alert)}
          {alert.missingDetectors.length > 0 && ` No vote from ${alert.missingDetectors.join(', ')}.`}
        </dd>
        <dt>Do now</dt>
        <dd class="action">
          {firstStepOf(alert)} {linked && <a href={`runbook#${runbookAnchor(alert)}`}>Runbook</a>}
        </dd>
        {children}
      </dl>
    </article>
  );
}
