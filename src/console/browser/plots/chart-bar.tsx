import type { JSX } from 'preact';
import { spellInstant, spellStretch } from '../../../domain/event-time.ts';
import { counted } from '../../wording.ts';
import { instantOn } from '../format.ts';
import type { TimeView } from './time-view.ts';

const aroundOnsetS = 120;

function readoutOf({ stretch: { history, axis, fromS, toS }, cursorS, row }: TimeView): string {
  if (cursorS === null) return spellStretch(instantOn(axis, fromS), instantOn(axis, toS));
  if (row === null) return `${spellInstant(instantOn(axis, cursorS))}: no data, not checked`;
  const [startS, lastS, moments] = [history.timeS[row] as number, history.lastS[row] as number, history.moments[row]];
  if (moments === 1) return spellInstant(instantOn(axis, startS));
  return `${spellStretch(instantOn(axis, startS), instantOn(axis, lastS))}: a summary, the worst of ${moments ? counted(moments, 'reading') : 'that time'}`;
}

/** The time under the cursor, and the zoom's buttons. */
export function ChartBar({ view }: { view: TimeView }): JSX.Element {
  const { stretch, zoomed, zoom, pan, reset } = view;
  const { onsetS, fromS, toS } = stretch;
  const button = (label: string, sign: string, act: () => void, works = true): JSX.Element => (
    <button type="button" aria-label={label} title={label} aria-disabled={!works} onClick={act}>
      {sign}
    </button>
  );
  return (
    <header class="chart-bar">
      <output>{readoutOf(view)}</output>
      <div class="controls">
        {button('Earlier', '←', () => pan(-0.5), zoomed)}
        {button('Zoom in', '+', () => zoom(0.5))}
        {button('Zoom out', '−', () => zoom(2), zoomed)}
        {button('Later', '→', () => pan(0.5), zoomed)}
        {onsetS !== null && button('Zoom to the onset', 'Onset', () => zoom(aroundOnsetS / (toS - fromS), onsetS))}
        {button('Show all', 'All', reset, zoomed)}
      </div>
    </header>
  );
}
