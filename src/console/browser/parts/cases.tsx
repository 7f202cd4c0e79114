import type { JSX } from 'preact';
import { calendarOf, isUtc, spellInstant } from '../../../domain/event-time.ts';
import { isDated } from '../../../domain/time.ts';
import { headlines } from '../../../fusion/summary.ts';
import { firstStepOf } from '../../../sinks/advice.ts';
import { devicePlace, placeOf } from '../../../sinks/links.ts';
import type { CaseView } from '../../views.ts';
import { counted, levelOf, toneOf } from '../../wording.ts';
import { utcInstant } from '../format.ts';
import type { Now } from '../live.ts';
import { placeFor } from '../place.ts';
import { AlertCard, errorsOf, Fact, findingOf, startOf, subjectOf, whenOf, whereOf } from './alert-card.tsx';

const maxNamed = 8;
/** More silent devices than this share one card. */
const maxSilences = 3;

export const isOpen = ({ latest }: CaseView): boolean => latest.state === 'firing';

/** Where an alert has its own page, also once it has ended. */
export function placeOfCase({ latest }: CaseView): string {
  return latest.scope === 'device' && latest.state === 'resolved'
    ? placeFor('', { alert: latest.id })
    : placeOf(latest);
}

function Members({ devices, rest }: { devices: string[]; rest: string }): JSX.Element {
  return (
    <Fact title="Devices">
      <span class="members">
        {devices.slice(0, maxNamed).map((device) => (
          <a key={device} href={devicePlace(device)}>
            {device}
          </a>
        ))}
        {devices.length > maxNamed && <a href={rest}>and {devices.length - maxNamed} more</a>}
      </span>
    </Fact>
  );
}

export function CaseCard({ shown, now }: { shown: CaseView; now: Now }): JSX.Element {
  const { latest } = shown;
  return (
    <AlertCard shown={shown} now={now}>
      {latest.scope !== 'device' && <Members devices={latest.devices} rest={placeOf(latest)} />}
    </AlertCard>
  );
}

export function OpenCases({ cases, now }: { cases: CaseView[]; now: Now }): JSX.Element {
  const open = cases.filter(isOpen);
  const silences = open.filter(({ latest }) => latest.cause === 'silent');
  const joined = silences.length > maxSilences ? silences : [];
  return (
    <>
      {open
        .filter((shown) => !joined.includes(shown))
        .map((shown) => (
          <CaseCard key={shown.latest.id} shown={shown} now={now} />
        ))}
      {joined.length > 0 && (
        <article class="card warning">
          <header>
            <h2>
              <span class="cause">{headlines.silent}</span> on {counted(joined.length, 'device')}
            </h2>
            <span class="pill">warning</span>
            <span class="when faint">the last since {spellInstant(startOf(joined[0]))}</span>
          </header>
          <dl>
            <Fact title="Do now">
              <b>Look at what they share. For each: {firstStepOf(joined[0].latest)}</b>{' '}
              <a href="runbook#silent">Runbook</a>
            </Fact>
            <Members
              devices={joined.map(({ latest }) => latest.devices[0])}
              rest={placeFor('devices', { q: 'no data' })}
            />
          </dl>
        </article>
      )}
    </>
  );
}

/** Uptime alone does not tell one flight from another. */
function dateOf(shown: CaseView): string | undefined {
  return !isUtc(startOf(shown)) && isDated(shown.onsetAtMs) ? calendarOf(utcInstant(shown.onsetAtMs))?.[0] : undefined;
}

/** One entry for each alert, by the worst that it came to. */
export function CaseList({ cases }: { cases: CaseView[] }): JSX.Element {
  return (
    <ol class="case-list">
      {cases.map((shown) => {
        const { latest, worst } = shown;
        const when = isOpen(shown) ? `still open, since ${spellInstant(startOf(shown))}` : whenOf(shown);
        const peaks = isOpen(shown)
          ? []
          : errorsOf(shown, '').map(([title, text]) => `${title.toLowerCase()}: ${text}`);
        return (
          <li key={latest.id} class={toneOf(worst)}>
            <a href={placeOfCase(shown)}>
              <span class="cause">{headlines[worst.cause]}</span> on {subjectOf(worst)}
            </a>{' '}
            <span class="pill">{levelOf(worst)}</span>
            <p>
              Found: {findingOf(worst)} {latest.accepted && latest.summary !== worst.summary && findingOf(latest)}
            </p>
            <p class="note">{[dateOf(shown), when, ...peaks, whereOf(shown)].filter(Boolean).join(' · ')}</p>
          </li>
        );
      })}
    </ol>
  );
}

export function EndedCases({ cases, device }: { cases: CaseView[]; device?: string }): JSX.Element {
  const ended = cases.filter((shown) => !isOpen(shown));
  const link = <a href={placeFor('history', { device })}>Search {device ? 'its' : 'the'} history</a>;
  if (ended.length === 0) return <p class="note">{link}</p>;
  return (
    <section class="panel">
      <header>
        <h3>Ended lately</h3>
        {link}
      </header>
      <CaseList cases={ended} />
    </section>
  );
}
