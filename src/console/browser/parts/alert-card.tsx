import type { ComponentChildren, JSX } from 'preact';
import { spellDuration, spellLength, spellSpan } from '../../../detectors/wording.ts';
import { gravityOf, utcOfLine } from '../../../domain/alerts.ts';
import { type Instant, instantOf, isUtc, onsetOf, spellInstant, spellStretch } from '../../../domain/event-time.ts';
import type { Alert, Aspect } from '../../../domain/records.ts';
import { forges } from '../../../domain/votes.ts';
import { headlines } from '../../../fusion/summary.ts';
import { certaintyOf, firstStepOf } from '../../../sinks/advice.ts';
import { placeOf, runbookAnchor } from '../../../sinks/links.ts';
import { measureOf } from '../../../sinks/measures.ts';
import type { CaseView } from '../../views.ts';
import { counted, levelOf, toneOf } from '../../wording.ts';
import { coordinates, quantity } from '../format.ts';
import type { Now } from '../live.ts';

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

export function whereOf({ latest }: CaseView): string | null {
  const { area, position } = latest;
  if (area) return `within ${quantity(area.radiusM, 'm')} of ${coordinates(area.latitudeDeg, area.longitudeDeg)}`;
  return position ? coordinates(position.latitudeDeg, position.longitudeDeg) : null;
}

export function startOf({ onsetAtMs, latest }: CaseView): Instant {
  const onset = onsetOf(latest);
  return isUtc(onset) && onsetAtMs !== null ? { ...onset, atS: onsetAtMs / 1000 } : onset;
}

/** Of one that has ended. */
function lengthOf({ onsetAtMs, latest }: CaseView): string {
  const endMs = utcOfLine(latest);
  // The timeline stands still while a device is silent.
  const arrived = latest.receivedAtMs !== null && endMs !== null && onsetAtMs !== null;
  return spellSpan(arrived ? (endMs - onsetAtMs) / 1000 : latest.timeS - latest.onsetS);
}

export function whenOf(shown: CaseView, now?: Now): string {
  const start = startOf(shown);
  if (shown.latest.state === 'resolved')
    return `for ${lengthOf(shown)}, ${spellStretch(start, instantOf(shown.latest))}`;
  if (now === undefined) return `from ${spellInstant(start)} to the end of the file`;
  const lastedS = start.clock === 'arrival' ? now.answerMs / 1000 + now.sinceS - start.atS : shown.now?.lastedS;
  return `${lastedS === undefined ? '' : `for ${spellSpan(lastedS)}, `}since ${spellInstant(start)}`;
}

/** `present` says when the figures of an open alert hold. */
export function errorsOf({ latest, worst, now }: CaseView, present: string): [title: string, text: string][] {
  const open = latest.state === 'firing';
  const { cause, kind, scope, severity } = open ? latest : worst;
  if (scope !== 'device' || severity === 'info') return [];
  function textOf(aspect: Aspect, error: number | null, peak: number | null, doubted: boolean): string | null {
    const spell = aspect === 'time' ? spellDuration : spellLength;
    const highest = peak === null ? null : `peak ${spell(Math.max(peak, error ?? 0))}`;
    if (error !== null) return [`${spell(error)} ${present}`, highest].filter(Boolean).join(', ');
    if (highest !== null) return open ? `not measured ${present}, ${highest}` : highest;
    if (!doubted) return null;
    if (now === undefined) return 'none was measured';
    return now.measurable.includes(aspect) ? 'no check shows one' : 'cannot be measured on this feed';
  }
  const doubtsTime = cause === 'time_fault' || (forges(cause) && kind !== 'vehicle');
  const doubtsPosition = cause === 'position_fault' || forges(cause);
  return Object.entries({
    'Time error': textOf('time', latest.timeErrorS, latest.peakTimeErrorS, doubtsTime),
    'Position error': textOf('position', latest.positionErrorM, latest.peakPositionErrorM, doubtsPosition),
  }).flatMap(([title, text]): [string, string][] => (text === null ? [] : [[title, text]]));
}

export function Fact({ title, children }: { title: string; children: ComponentChildren }): JSX.Element | null {
  return children ? (
    <>
      <dt>{title}</dt>
      <dd>{children}</dd>
    </>
  ) : null;
}

/** Which device, what happened, how wrong, how sure, and what to do. `now` is given in the console, which has links. */
export function AlertCard({
  shown,
  now,
  children,
}: {
  shown: CaseView;
  now?: Now;
  children?: ComponentChildren;
}): JSX.Element {
  const { latest, worst } = shown;
  const open = latest.state === 'firing';
  // In a report, an alert that has faded is still the alarm that it was.
  const told = open && (now || gravityOf(latest) >= gravityOf(worst)) ? latest : worst;
  const silentForS = shown.now?.silentForS ?? null;
  const present = now === undefined ? 'at the end' : silentForS === null ? 'now' : 'when last heard';
  const missing = told.missingDetectors.map((detector) => measureOf(detector)[0]);
  const { by, reason } = latest.accepted ?? {};
  return (
    <article class={`card ${toneOf(told)} ${open || !now ? '' : 'ended'}`}>
      <header>
        <h2>
          <span class="cause">{headlines[told.cause]}</span> on{' '}
          {now ? <a href={placeOf(told)}>{subjectOf(told)}</a> : <bdi>{subjectOf(told)}</bdi>}
        </h2>
        <span class="pill">{levelOf(told)}</span>
        {!open && <span class="pill good">resolved</span>}
        <span class="when faint">{whenOf(shown, now)}</span>
      </header>
      <dl>
        {silentForS !== null && told.cause !== 'silent' && (
          <Fact title="No data">
            <b>For {spellSpan(silentForS + (now?.sinceS ?? 0))}.</b> This is its last known state.
          </Fact>
        )}
        <Fact title={open ? 'What' : 'Found'}>{findingOf(told)}</Fact>
        {open && told !== latest && (
          <Fact title="At the end">{`${headlines[latest.cause]}, ${levelOf(latest)}. ${findingOf(latest)}`}</Fact>
        )}
        {errorsOf(shown, present).map(([title, text]) => (
          <Fact key={title} title={title}>
            {text}
          </Fact>
        ))}
        <Fact title="How sure">
          {certaintyOf(told)}
          {missing.length > 0 && ` No vote from: ${missing.join(', ')}.`}
        </Fact>
        {(!open || !now) && <Fact title="Where">{whereOf(shown)}</Fact>}
        {open ? (
          <Fact title="Do now">
            <b>{firstStepOf(latest)}</b> {now && <a href={`runbook#${runbookAnchor(latest)}`}>Runbook</a>}
          </Fact>
        ) : (
          <Fact title="End">{findingOf(latest)}</Fact>
        )}
        <Fact title="Accepted">{(by || reason) && [by && `by ${by}`, reason].filter(Boolean).join(': ')}</Fact>
        {children}
      </dl>
    </article>
  );
}
