import type { Curve } from '../settings.ts';

const colours = ['#1f63b5', '#c2570c'];

function escapeXml(text: string): string {
  return text.replace(/\p{Cc}/gu, ' ').replace(/[<>&"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

function label(x: number, y: number, text: string, anchor = 'middle', more = ''): string {
  return `<text x="${Math.round(x)}" y="${Math.round(y)}" text-anchor="${anchor}"${more}>${escapeXml(text)}</text>`;
}

function picture(title: string, width: number, height: number, parts: string[]): string {
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="sans-serif" font-size="11" role="img">`,
    `<title>${escapeXml(title)}</title><rect width="100%" height="100%" fill="#fff"/>`,
    label(width / 2, 18, title, 'middle', ' font-size="13" font-weight="bold"'),
    ...parts,
    '</svg>\n',
  ].join('\n');
}

/** Five round values from 0 to at least `highest`. */
function ticksTo(highest: number): number[] {
  const power = 10 ** Math.floor(Math.log10(highest / 4 || 1));
  const step = power * ([1, 2, 2.5, 4, 5].find((factor) => 4 * factor * power >= highest - 1e-9) ?? 10);
  return [0, 1, 2, 3, 4].map((tick) => Number((tick * step).toPrecision(6)));
}

export function lineChart(title: string, xName: string, yName: string, curves: Curve[]): string {
  const [left, right, top, bottom] = [56, 400, 48, 250];
  const [xTicks, yTicks] = [0, 1].map((axis) =>
    ticksTo(Math.max(0, ...curves.flatMap(({ points }) => points.map((point) => point[axis])))),
  );
  const xOf = (value: number): number => Math.round(left + ((right - left) * value) / xTicks[4]);
  const yOf = (value: number): number => Math.round(bottom - ((bottom - top) * value) / yTicks[4]);
  return picture(title, 420, 290, [
    ...yTicks.map(
      (tick) =>
        `<path d="M${left} ${yOf(tick)}H${right}" stroke="#ddd"/>${label(left - 6, yOf(tick) + 4, String(tick), 'end')}`,
    ),
    ...xTicks.map((tick) => label(xOf(tick), bottom + 15, String(tick))),
    label((left + right) / 2, bottom + 32, xName),
    label(-(top + bottom) / 2, 14, yName, 'middle', ' transform="rotate(-90)"'),
    ...curves.flatMap(({ name, points }, index) => [
      `<polyline fill="none" stroke="${colours[index]}" stroke-width="2" stroke-linecap="round" points="${points.map(([x, y]) => `${xOf(x)},${yOf(y)}`).join(' ')}"/>`,
      label(index === 0 ? left : right, top - 10, name, index === 0 ? 'start' : 'end', ` fill="${colours[index]}"`),
    ]),
  ]);
}

export interface Grid {
  rows: string[];
  columns: string[];
  cellSize: number;
  /** `shade` runs from -1 to 1. */
  cell(row: number, column: number): { text: string; shade: number };
}

export function heatMap(title: string, { rows, columns, cellSize, cell }: Grid): string {
  const [left, top] = [30 + 6 * Math.max(...rows.map((name) => name.length)), 48];
  const cells = rows.flatMap((_, row) =>
    columns.map((__, column) => {
      const { text, shade } = cell(row, column);
      const [x, y] = [left + column * cellSize, top + row * cellSize];
      const box = `<path d="M${x} ${y}h${cellSize}v${cellSize}H${x}" fill="${colours[Number(shade < 0)]}" opacity="${(0.6 * Math.abs(shade)).toFixed(2)}"/>`;
      return text === '' ? box : box + label(x + cellSize / 2, y + cellSize / 2 + 4, text);
    }),
  );
  return picture(title, Math.max(360, left + columns.length * cellSize + 20), top + rows.length * cellSize + 16, [
    ...rows.map((name, row) => label(left - 6, top + (row + 0.5) * cellSize + 4, name, 'end')),
    ...columns.map((name, column) => label(left + (column + 0.5) * cellSize, top - 6, name)),
    ...cells,
  ]);
}
