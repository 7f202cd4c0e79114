import { formatTime } from '../domain/time.ts';
import { colours, documentOf, type Feature, type MapFormat } from '../export/features.ts';
import type { Cell, CellState, InterferenceView } from './views.ts';

const colourOf: Record<CellState, string> = {
  spoofing: colours.red,
  jamming: colours.orange,
  clean: colours.green,
  inconclusive: colours.grey,
};

function featureOf(cell: Cell, cellDeg: number): Feature {
  const { southDeg, westDeg, state, firstSeenMs, lastSeenMs } = cell;
  const [northDeg, eastDeg] = [Math.min(90, southDeg + cellDeg), Math.min(180, westDeg + cellDeg)];
  const corners = [
    [westDeg, southDeg],
    [eastDeg, southDeg],
    [eastDeg, northDeg],
    [westDeg, northDeg],
    [westDeg, southDeg],
  ];
  const [fromMs, toMs] = [cell.firstAttackMs ?? firstSeenMs, cell.lastAttackMs ?? lastSeenMs];
  return {
    shape: 'polygon',
    name: state,
    colour: colourOf[state],
    places: corners.map(([longitudeDeg, latitudeDeg]) => ({ longitudeDeg, latitudeDeg })),
    during: fromMs === null || toMs === null ? undefined : [fromMs, toMs],
    properties: {
      state,
      spoofing_s: cell.spoofingS,
      jamming_s: cell.jammingS,
      clean_s: cell.cleanS,
      inconclusive_s: cell.inconclusiveS,
      devices: cell.devices,
      first_seen: formatTime(firstSeenMs),
      last_seen: formatTime(lastSeenMs),
      first_attack: formatTime(cell.firstAttackMs),
      last_attack: formatTime(cell.lastAttackMs),
    },
  };
}

export function mapOf({ cells, cellDeg }: InterferenceView, format: MapFormat): Buffer {
  return documentOf(format, 'interference', cells, (cell) => featureOf(cell, cellDeg));
}
