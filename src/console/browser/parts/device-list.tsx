import type { JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { headlines } from '../../../fusion/summary.ts';
import type { DeviceRow } from '../../views.ts';
import { type Tone, toneOf } from '../../wording.ts';
import { useSize } from '../hooks.ts';
import { placeFor } from '../place.ts';
import { TrustMarks } from './trust.tsx';

const rowPx = 46;
const spareRows = 6;

/** `remark` is what the title must not hide. */
export function conditionOf({ alert, stale, trust }: DeviceRow): { tone: Tone; title: string; remark?: string } {
  if (alert && (alert.severity !== 'info' || alert.cause === 'maintenance')) {
    const remark = stale && alert.cause !== 'silent' ? headlines.silent : undefined;
    return { tone: toneOf(alert), title: headlines[alert.cause], remark };
  }
  if (stale) return { tone: 'unknown', title: headlines.silent };
  if (trust.position === 'unknown' && trust.time === 'unknown') return { tone: 'unknown', title: 'Not judged' };
  return { tone: 'good', title: alert ? 'Flag' : '' };
}

function Row({
  row,
  index,
  current,
  search,
}: {
  row: DeviceRow;
  index: number;
  current: boolean;
  search: string;
}): JSX.Element {
  const { tone, title, remark } = conditionOf(row);
  return (
    <a
      class={`device-row ${tone}`}
      style={{ top: `${index * rowPx}px`, height: `${rowPx}px` }}
      href={placeFor('', { device: row.device, q: search })}
      aria-current={current}
    >
      <span class="name">
        <b title={row.device}>{row.device}</b>
        <span class="faint">{row.site ?? row.kind}</span>
      </span>
      <span class="condition cause">
        {title} {remark && <span class="pill warning">{remark}</span>}
      </span>
      <TrustMarks trust={row.trust} />
    </a>
  );
}

function moveByArrows(event: KeyboardEvent): void {
  const row = event.target as HTMLElement;
  const next = { ArrowDown: row.nextElementSibling, ArrowUp: row.previousElementSibling }[event.key];
  if (!(next instanceof HTMLAnchorElement)) return;
  event.preventDefault();
  next.focus();
}

/** Only the rows in view are in the page, so its size does not depend on the fleet's. */
export function DeviceList({
  rows,
  current,
  search,
}: {
  rows: DeviceRow[];
  current: string | null;
  search: string;
}): JSX.Element {
  const [ref, , height] = useSize<HTMLElement>();
  const [scrolledPx, setScrolledPx] = useState(0);
  // A phone hides the list behind a device's page, which loses its place.
  useLayoutEffect(() => ref.current?.scrollTo(0, scrolledPx), [height > 0]);
  const first = Math.max(0, Math.floor(scrolledPx / rowPx) - spareRows);
  const shown = rows.slice(first, first + Math.ceil(Math.max(height, innerHeight) / rowPx) + 2 * spareRows);
  return (
    <nav
      class="device-list"
      aria-label="Devices"
      ref={ref}
      onScroll={({ currentTarget }) => currentTarget.clientHeight > 0 && setScrolledPx(currentTarget.scrollTop)}
      onKeyDown={moveByArrows}
    >
      <div style={{ height: `${rows.length * rowPx}px` }}>
        {shown.map((row, index) => (
          <Row key={row.device} row={row} index={first + index} current={row.device === current} search={search} />
        ))}
      </div>
    </nav>
  );
}
