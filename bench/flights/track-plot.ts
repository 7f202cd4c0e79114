import { type LatLon, offsetFrom } from '../../src/domain/geodesy.ts';

export interface PlottedTrack {
  label: string;
  colour: string;
  dashed: boolean;
  points: LatLon[];
}

const [width, height, margin, scaleBarM] = [640, 400, 40, 100];

/** A map with north up, as SVG. */
export function plotTracks(title: string, tracks: PlottedTrack[]): string {
  const origin = tracks[0].points[0];
  const lines = tracks.map(({ points }) =>
    points.filter((_, index) => index % 10 === 0).map((point) => offsetFrom(origin, point)),
  );
  const [norths, easts] = [lines.flat().map(({ northM }) => northM), lines.flat().map(({ eastM }) => eastM)];
  const [topM, leftM] = [Math.max(...norths), Math.min(...easts)];
  const scale = Math.min(
    (height - 2 * margin) / (topM - Math.min(...norths)),
    (width - 220 - margin) / (Math.max(...easts) - leftM),
  );
  const drawn = tracks.map(({ label, colour, dashed }, index) => {
    const points = lines[index].map(
      ({ northM, eastM }) =>
        `${(margin + scale * (eastM - leftM)).toFixed(0)},${(margin + scale * (topM - northM)).toFixed(0)}`,
    );
    const stroke = `fill="none" stroke="${colour}" stroke-width="2"${dashed ? ' stroke-dasharray="6 4"' : ''}`;
    const y = 70 + 24 * index;
    return `<polyline points="${points.join(' ')}" ${stroke}/>\n<path d="M440 ${y}h30" ${stroke}/><text x="478" y="${y + 5}">${label}</text>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" font-family="sans-serif" font-size="14" role="img">
<title>${title}</title>
<rect width="${width}" height="${height}" fill="white"/><text x="${margin}" y="24">${title}</text>
${drawn.join('\n')}
<path d="M440 ${height - margin}h${(scale * scaleBarM).toFixed(0)}" stroke="black"/><text x="440" y="${height - margin - 8}">${scaleBarM} m, north up</text>
</svg>
`;
}
