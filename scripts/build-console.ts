import { readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { Marked } from 'marked';
import { feature } from 'topojson-client';
import { packageFile } from '../src/domain/package-files.ts';

type Ring = number[][];

const dependency = (...path: string[]): string => readFileSync(packageFile('node_modules', ...path), 'utf8');

/** A ring that crosses the date line goes on past 180 degrees, so that it is not drawn across the map. */
function unwrapped(ring: Ring): Ring {
  let lastDeg = ring[0][0];
  const points = ring.map(([longitudeDeg, latitudeDeg]) => {
    lastDeg = longitudeDeg + 360 * Math.round((lastDeg - longitudeDeg) / 360);
    return [lastDeg, latitudeDeg];
  });
  const turnDeg = 360 * Math.round(points.reduce((sum, [x]) => sum + x, 0) / points.length / 360);
  return points.map(([x, y]) => [Math.round(100 * (x - turnDeg)) / 100, Math.round(100 * y) / 100]);
}

/** Natural Earth's countries at 1:50 million (public domain), as rings of longitude and latitude. */
function worldOutlines(): Ring[] {
  const atlas = JSON.parse(dependency('world-atlas', 'countries-50m.json'));
  const countries = feature(atlas, atlas.objects.countries as TopoJSON.GeometryCollection) as GeoJSON.FeatureCollection<
    GeoJSON.Polygon | GeoJSON.MultiPolygon
  >;
  return countries.features
    .flatMap(({ geometry }) => (geometry.type === 'Polygon' ? [geometry.coordinates] : geometry.coordinates))
    .map(([outer]) => unwrapped(outer));
}

function runbookPage(): string {
  const markdown = new Marked({
    renderer: {
      heading({ text, depth }) {
        // A heading that differs from the cause's name in links gives that name as an anchor.
        const [, id, title] = /^(?:<a id="(.+)"><\/a>)?(.*)$/.exec(text) as string[];
        return `<h${depth} id="${id ?? title.toLowerCase().replaceAll(' ', '-')}">${title}</h${depth}>`;
      },
    },
  });
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>fixwatch runbook</title>
<link rel="icon" href="icon.svg">
<link rel="stylesheet" href="console.css">
<main class="page prose"><p><a href="./">← Console</a></p>${markdown.parse(readFileSync(packageFile('docs/runbook.md'), 'utf8'))}</main>
</html>
`;
}

export async function buildConsole(): Promise<void> {
  await build({
    absWorkingDir: packageFile('src/console/browser'),
    entryPoints: ['console.tsx', 'report.tsx', 'styles/console.css', 'index.html', 'icon.svg'],
    entryNames: '[name]',
    loader: { '.html': 'copy', '.svg': 'copy' },
    outdir: packageFile('dist/console'),
    // A browser reads CRLF as LF, which would change the hash that allows the report's script.
    banner: { js: `/*! preact: ${dependency('preact', 'LICENSE').replaceAll('\r', '')} */` },
    bundle: true,
    minify: true,
    target: 'es2023',
    logLevel: 'warning',
  });
  writeFileSync(packageFile('dist/console/world.json'), JSON.stringify(worldOutlines()));
  writeFileSync(packageFile('dist/console/runbook.html'), runbookPage());
}
