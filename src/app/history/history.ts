import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { alertJson } from '../../domain/alerts.ts';
import { FixwatchError } from '../../domain/errors.ts';
import { table } from '../../domain/table.ts';
import { formatTime } from '../../domain/time.ts';
import { answers, openHistoryFile, type Question, unreadable } from '../../history/answers.ts';
import { linesOf, lineTextsOf } from '../../history/lines.ts';
import { parseQuery, type Query, type QueryText } from '../../history/query.ts';
import { percentagesOf, shareNames } from '../../history/report.ts';
import { spellPercentages } from '../../history/report-page.ts';
import { dictionaryOf, historyFileOf } from '../../history/tables.ts';
import { trustOf } from '../../history/trust.ts';
import type { ViewTopic } from '../../runtime/history-view.ts';
import { aspects } from '../../sinks/fleet.ts';
import type { Database } from '../../store/database.ts';
import { loadTopology } from '../../topology/topology.ts';
import type { KafkaOptions } from '../connect.ts';
import { formatFor, openOutput } from '../output-file.ts';
import { stateRoot } from '../state-folder.ts';
import { describeAlert, print, printable, printProblem } from '../terminal.ts';

export interface HistoryCommand extends KafkaOptions, QueryText {
  state?: string;
  json?: boolean;
  trust?: boolean;
  series?: boolean;
  report?: string;
  map?: string;
}

export const mapQuestionOf = (path: string): Question =>
  formatFor<Question>('--map', path, { geojson: 'geojson', json: 'geojson', kml: 'kml' });

function defaultFolder(): string {
  const root = stateRoot();
  const folders = (existsSync(root) ? readdirSync(root) : [])
    .map((name) => join(root, name))
    .filter((folder) => existsSync(historyFileOf(folder)));
  if (folders.length === 1) return folders[0];
  throw new FixwatchError(
    'bad-argument',
    folders.length === 0
      ? 'no watch of this user has kept a history; give its --state folder, or --brokers for Kafka'
      : `several watches have kept a history; choose one with --state: ${folders.join(', ')}`,
  );
}

async function printLines(database: Database, query: Query, json: boolean): Promise<void> {
  let count = 0;
  for (const lines of linesOf(database, query)) {
    count += lines.length;
    await print(lines.map((line) => `${json ? JSON.stringify(alertJson(line)) : describeAlert(line)}\n`).join(''));
  }
  if (count > 0 || json) return;
  const devices = [...dictionaryOf<string>(database, 'devices').values()];
  const unknown = query.device !== undefined && devices.length > 0 && !devices.includes(query.device);
  printProblem(
    'history',
    unknown ? `it has no device "${query.device}"; --trust lists their ids` : 'no alert line fits',
  );
}

function trustTable(database: Database, query: Query): string {
  const { fromMs, toMs, devices } = trustOf(database, { ...query, limit: 0 });
  if (devices.length === 0) return 'The history holds no checks that fit.\n';
  const rows = devices.map((row) => [
    printable(row.device),
    row.site && printable(row.site),
    ...aspects.map((aspect) => spellPercentages(percentagesOf([row], aspect))),
  ]);
  const period = `From ${formatTime(fromMs)} to ${formatTime(toMs)}, percent ${shareNames.join(' / ')}`;
  return `${period}:\n\n${table(['device', 'site', ...aspects], rows)}\n`;
}

export async function history(options: HistoryCommand): Promise<void> {
  const { state, json = false, trust, series, report, map } = options;
  const query = parseQuery(options, '--');
  if (series && query.device === undefined) throw new FixwatchError('bad-argument', '--series needs --device');
  const files: [what: string, path: string, Question][] = [];
  if (report !== undefined)
    files.push(['the report', report, formatFor('--report', report, { html: 'html', csv: 'csv' } as const)]);
  if (map !== undefined) files.push(['the map', map, mapQuestionOf(map)]);
  const onlyLines = files.length === 0 && !trust && !series;

  const topology = loadTopology(options.topology);
  const onKafka = state === undefined && (options.brokers ?? topology.kafka.brokers) !== undefined;
  const file = onKafka ? null : historyFileOf(state ?? defaultFolder());
  try {
    const topics: ViewTopic[] = onlyLines ? [] : ['history', 'status'];
    if (onlyLines || report !== undefined) topics.push('alerts');
    // A view that is built only to be printed keeps its lines as they are printed.
    const view = { needsSeries: series === true, jsonOf: onKafka && onlyLines && json ? alertJson : undefined };
    const database =
      file === null
        ? await (await import('./kafka-view.ts')).viewOfKafka(topology, options, topics, query, view)
        : openHistoryFile(file);
    database.exec('BEGIN');
    for (const [what, path, question] of files) openOutput(what, path)(answers[question](database, query));
    if (view.jsonOf) for (const texts of lineTextsOf(database, query)) await print(`${texts.join('\n')}\n`);
    else if (onlyLines) await printLines(database, query, json);
    if (trust) await print(json ? answers.trust(database, query) : trustTable(database, query));
    if (series) await print(answers.series(database, query));
  } catch (error) {
    throw unreadable(file ?? 'the view', error);
  }
}
