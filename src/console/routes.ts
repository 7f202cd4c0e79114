import { readFile } from 'node:fs/promises';
import type { Registry } from 'prom-client';
import { packageFile } from '../domain/package-files.ts';
import type { AlertTracker } from '../sinks/alert-tracker.ts';
import { aspects, type Fleet } from '../sinks/fleet.ts';
import { deviceView, fleetView } from './live-views.ts';
import { json, type Reply, type Route, text } from './server.ts';
import type { MapSettings } from './views.ts';

export interface Shown {
  fleet: Fleet;
  tracker: AlertTracker;
  registry: Registry;
  /** Why the process should be restarted, or null. */
  stuck(): string | null;
  /** Why its answers are not current, or null. */
  unready(): string | null;
  /** Why it knows no device, or null. */
  blind: string | null;
  warnings(): string[];
  map: MapSettings;
}

function asset(name: string, type: string, imagesFrom?: string): Route['answer'] {
  return async () => ({
    status: 200,
    type: `${type}; charset=utf-8`,
    body: await readFile(packageFile('dist/console', name)),
    imagesFrom,
  });
}

function probe(problem: string | null): Reply {
  return problem === null ? text(200, 'ok') : text(503, problem);
}

/** Only a yes has status 200, so `curl --fail` is a complete client. */
function trust({ fleet, unready, blind }: Shown, query: URLSearchParams): Reply {
  const device = query.get('device');
  const aspect = query.has('aspect') ? aspects.find((name) => name === query.get('aspect')) : null;
  if (device === null || aspect === undefined)
    return json(400, { trusted: false, reason: `give device=NAME, and optionally aspect=${aspects.join('|')}` });
  const answer = fleet.answer(device, aspect);
  if (blind !== null) return json(503, { ...answer, trusted: false, reason: blind });
  const problem = unready();
  if (problem !== null) return json(503, { ...answer, trusted: false, reason: `fixwatch is not ready: ${problem}` });
  if (answer.trusted) return json(200, answer);
  return json(fleet.members.has(device) ? 503 : 404, answer);
}

function device({ fleet, tracker }: Shown, query: URLSearchParams): Reply {
  const member = fleet.members.get(query.get('device') ?? '');
  return member ? json(200, deviceView(fleet, tracker, member)) : json(404, { error: 'No such device reports now.' });
}

export function routesOf(shown: Shown): Map<string, Route> {
  const { fleet, tracker, registry, map } = shown;
  return new Map<string, Route>([
    ['/', { answer: asset('index.html', 'text/html', map.tiles && new URL(map.tiles).origin) }],
    ['/console.js', { open: true, answer: asset('console.js', 'text/javascript') }],
    ['/console.css', { open: true, answer: asset('console.css', 'text/css') }],
    ['/icon.svg', { open: true, answer: asset('icon.svg', 'image/svg+xml') }],
    ['/world.json', { open: true, answer: asset('world.json', 'application/json') }],
    ['/runbook', { open: true, answer: asset('runbook.html', 'text/html') }],
    ['/healthz', { open: true, answer: () => probe(shown.stuck()) }],
    ['/readyz', { open: true, answer: () => probe(shown.unready()) }],
    ['/metrics', { answer: async () => ({ status: 200, type: registry.contentType, body: await registry.metrics() }) }],
    ['/api/trust', { answer: (query) => trust(shown, query) }],
    [
      '/api/fleet',
      { answer: (query) => json(200, { ...fleetView(fleet, tracker, query), warnings: shown.warnings(), map }) },
    ],
    ['/api/device', { answer: (query) => device(shown, query) }],
  ]);
}
