import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { headlines } from '../../../fusion/summary.ts';
import { devicePlace } from '../../../sinks/links.ts';
import type { DeviceRow } from '../../views.ts';
import { type Tone, toneOf } from '../../wording.ts';
import { useSize } from '../hooks.ts';
import { TrustMarks } from './trust.tsx';

const rowPx = 46;
const spareRows = 6;

export function conditionOf({ alert, stale, trust }: DeviceRow): { tone: Tone; title: string } {
  if (alert && alert.severity !== 'info') return { tone: toneOf(alert), title: headlines[alert.cause] };
  if (stale) return { tone: 'unknown', title: 'Stale' };
  if (trust.position === 'unknown' && trust.time === 'unknown') return { tone: 'unknown', title: 'Not judged' };
  return { tone: 'good', title: alert ? 'Flag' : '' };
}

function Row({ row, index, current }: { row: DeviceRow; index: number; current: boolean }): JSX.Element {
  const { tone, title } = conditionOf(row);
  return (
    <a
      class={`device-row ${tone}`}
      style={{ top: `${index * rowPx}px`, height: `${rowPx}px` }}
      href={devicePlace(row.device)}
      aria-current={current}
    >
      <span class="name">
        <b title={row.device}>{row.device}</b>
        <span class="faint">{row.site ?? row.kind}</span>
      </span>
      <span class="cause">{title}</span>
      <TrustMarks trust={row.trust} />
    </a>
  );
}

/** Only the rows in view are in the page, so its size does not depend on the fleet's. */
export function DeviceList({ rows, current }: { rows: DeviceRow[]; current: string | null }): JSX.Element {
  const [ref, , height] = useSize<HTMLDivElement>();
  const [scrolledPx, setScrolledPx] = useState(0);
  const first = Math.max(0, Math.floor(scrolledPx / rowPx) - spareRows);
  const shown = rows.slice(first, first + Math.ceil(height / rowPx) + 2 * spareRows);
  return (
    <div class="device-list" ref={ref} onScroll={(event) => setScrolledPx(event.currentTarget.scrollTop)}>
      <div style={{ height: `${rows.length * rowPx}px` }}>
        {shown.map((row, index) => (
          <Row key={row.device} row={row} index={first + index} current={row.device === current} />
        ))}
      </div>
    </div>
  );
}
