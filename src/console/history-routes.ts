import { FixwatchError } from '../domain/errors.ts';
import { geoJson } from '../export/geojson.ts';
import { kml } from '../export/kml.ts';
import type { Question } from '../history/answers.ts';
import type { LiveHistory } from '../history/live-history.ts';
import { parseQuery, queryNames } from '../history/query.ts';
import { reportPolicy } from '../history/report-page.ts';
import { json, type Reply, type Route } from './server.ts';

const download = (name: string): Reply['headers'] => ({ 'content-disposition': `attachment; filename="${name}"` });

const documents: Partial<Record<Question, Pick<Reply, 'type' | 'headers'>>> = {
  html: {
    type: 'text/html; charset=utf-8',
    headers: { 'content-security-policy': `${reportPolicy}; frame-ancestors 'none'` },
  },
  csv: { type: 'text/csv; charset=utf-8', headers: download('report.csv') },
  geojson: { type: geoJson.mediaType, headers: download('interference.geojson') },
  kml: { type: kml.mediaType, headers: download('interference.kml') },
};

/** By path and `format`. The first format is the default. */
const questions: Record<string, Record<string, Question>> = {
  '/api/history': { json: 'lines' },
  '/api/history/alerts': { json: 'alerts' },
  '/api/history/trust': { json: 'trust' },
  '/api/history/series': { json: 'series' },
  '/api/history/report': { html: 'html', csv: 'csv' },
  '/api/interference': { json: 'interference', geojson: 'geojson', kml: 'kml' },
};

function questionOf(formats: Record<string, Question>, given: URLSearchParams): Question {
  const refuse = (message: string): never => {
    throw new FixwatchError('bad-argument', message);
  };
  // A mistyped filter would pass for an answer about one device.
  const known: string[] = [...queryNames, 'format'];
  for (const name of given.keys()) {
    if (!known.includes(name)) refuse(`no parameter "${name}"; use any of: ${known.join(', ')}`);
    if (given.getAll(name).length > 1) refuse(`give ${name} once`);
  }
  const names = Object.keys(formats);
  const format = given.get('format') ?? names[0];
  if (!names.includes(format)) refuse(`format: give one of: ${names.join(', ')}`);
  if (formats[format] === 'series' && !given.has('device')) refuse('a series is of one device; give device=NAME');
  return formats[format];
}

/** `absence` says why a worker has no history, or why it is not whole yet. */
export function historyRoutes(history: LiveHistory | undefined, absence: () => string | null): [string, Route][] {
  async function reply(formats: Record<string, Question>, given: URLSearchParams): Promise<Reply> {
    try {
      const [question, query] = [questionOf(formats, given), parseQuery(Object.fromEntries(given))];
      if (history === undefined || absence() !== null) return json(503, { error: absence() });
      return {
        status: 200,
        type: 'application/json',
        ...documents[question],
        body: await history.ask(question, query),
      };
    } catch (error) {
      if (!(error instanceof FixwatchError)) throw error;
      return json(error.code === 'bad-argument' ? 400 : 503, { error: error.message });
    }
  }
  return Object.entries(questions).map(([path, formats]) => [path, { answer: (given) => reply(formats, given) }]);
}
