import type { JSX } from 'preact';
import { utcOfLine } from '../../../domain/alerts.ts';
import { instantOf } from '../../../domain/event-time.ts';
import type { AlertsView, PastAlert } from '../../../history/views.ts';
import type { TimeAxis } from '../../views.ts';
import { type Live, slowRefreshMs, useLive } from '../live.ts';
import { CaseCard } from '../parts/cases.tsx';
import { placeFor, queryOf } from '../place.ts';
import { PastPlots } from '../plots/past-plots.tsx';

const leastMarginMs = 300_000;

/** Asks nothing while `id` is null. */
export function usePastAlert(id: string | null): [alert: PastAlert | null, absence: string] {
  const { value, problem }: Live<AlertsView> = useLive(id && `api/history/alerts?${queryOf({ id })}`, slowRefreshMs);
  const alert = value?.alerts.find(({ latest }) => latest.id === id) ?? null;
  return [alert, problem ?? (value === null ? 'Loading…' : 'This alert is not in the history.')];
}

/** An alert of one device, with its plots from before the onset to after the end. */
export function PastAlertPage({ id }: { id: string }): JSX.Element {
  const [alert, absence] = usePastAlert(id);
  if (alert === null) return <p class="empty">{absence}</p>;
  const { latest, onsetAtMs, endAtMs } = alert;
  const [device] = latest.devices;
  const marginMs = Math.max(leastMarginMs, ((endAtMs ?? 0) - (onsetAtMs ?? 0)) / 4);
  const spell = (atMs: number | null, byMs: number): string | null =>
    atMs === null ? null : new Date(atMs + byMs).toJSON();
  const { clock, atS } = instantOf(latest);
  const storedS = (utcOfLine(latest) ?? 1000 * latest.timeS) / 1000;
  const axis: TimeAxis = { clock, offsets: [[0, atS - storedS]] };
  return (
    <div class="stack">
      <CaseCard shown={alert} now={{ answerMs: Date.now(), sinceS: 0 }} />
      <PastPlots
        device={device}
        from={spell(onsetAtMs, -marginMs)}
        to={spell(endAtMs, marginMs)}
        axis={axis}
        onsetS={onsetAtMs === null ? latest.onsetS : onsetAtMs / 1000}
      />
      <p class="note">
        <a href={placeFor('history', { device })}>Search its history</a>
      </p>
    </div>
  );
}
