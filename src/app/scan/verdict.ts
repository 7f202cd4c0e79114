// What `scan` tells a person of each recording, and of all.
import { tallyOf } from '../../console/tally.ts';
import { counted } from '../../console/wording.ts';
import { printable } from '../terminal.ts';
import type { FileResult } from './file.ts';
import { reservationsOf } from './reservations.ts';

const maxListed = 10;

export function listOf(files: string[]): string {
  const unlisted = files.length - maxListed;
  return files.slice(0, maxListed).join(', ') + (unlisted > 0 ? ` and ${unlisted} more` : '');
}

const bracketed = (text: string): string => (text === '' ? '' : ` (${text})`);

export function verdictOf({ file, alerts, notes, epochs, durationS, gapsS, judges }: FileResult): string {
  const { alarms, warnings } = tallyOf(alerts);
  const verdict = alarms === 0 ? 'no alarm' : counted(alarms, 'alarm');
  const caveats = [warnings > 0 ? counted(warnings, 'warning') : [], reservationsOf(notes, gapsS)].flat().join(', ');
  return printable(
    `${file}: ${verdict} in ${epochs} epochs over ${Math.round(durationS)} s${bracketed(caveats)}, judged by ${[...judges].join(', ')}`,
  );
}

export function summaryOf(results: FileResult[]): string {
  const part = (what: string, some: FileResult[]): string =>
    `${some.length} ${what}${bracketed(listOf(some.map(({ file }) => file)))}`;
  const alarmed = results.filter(({ alerts }) => tallyOf(alerts).alarms > 0);
  const unjudged = results.filter(({ problem }) => problem !== null);
  const others = results.filter(({ alerts, problem }) => problem === null && tallyOf(alerts).alarms === 0);
  const warned = others.filter(({ alerts }) => tallyOf(alerts).warnings > 0);
  const incomplete = others.filter(({ notes, gapsS }) => reservationsOf(notes, gapsS).length > 0);
  const parts = [
    part('with an alarm', alarmed),
    part('not judged', unjudged),
    warned.length > 0 ? part('with a warning', warned) : [],
    incomplete.length > 0 ? part('checked only in part', incomplete) : [],
  ];
  return printable(`${results.length} recordings: ${parts.flat().join(', ')}`);
}

/** A line, or nothing. Without `--fixed`, a false position has to be ten times as far off to count. */
export function fixedHintOf(results: FileResult[]): string {
  const files = results.filter(({ looksFixed }) => looksFixed).map(({ file }) => file);
  if (files.length === 0) return '';
  return `${printable(`The antenna stood still in ${listOf(files)}. If it cannot move, --fixed catches more.`)}\n`;
}
