import { median, quantile } from '../../src/domain/statistics.ts';
import { table } from '../../src/domain/table.ts';
import type { Outcome, Trial } from './trial.ts';

export type Result = Pick<Trial, 'family' | 'size' | 'deadline' | 'exemption'> &
  Omit<Outcome, 'lines'> & { file: string; fixed: boolean };

/** Empty when all is well. A draw with no deadline cannot be missed. */
export function shortfallOf({ deadline, alarmS, inTime, early, lapsedS, resolved }: Result): string {
  if (early) return 'false alarm before it';
  const due = deadline && `${deadline.rule}, due ${deadline.atS.toFixed(0)} s`;
  if (alarmS === null) return due ? `missed (${due})` : '';
  const faults = [
    due && !inTime && `late at ${alarmS.toFixed(0)} s (${due})`,
    lapsedS !== null && `lapsed at ${lapsedS.toFixed(0)} s`,
    resolved === false && 'unresolved',
  ];
  return faults.filter(Boolean).join(', ');
}

export function share(outcomes: boolean[]): string {
  const count = outcomes.filter(Boolean).length;
  return outcomes.length === 0 ? '-' : `${count}/${outcomes.length} ${Math.floor((100 * count) / outcomes.length)}%`;
}

function cellsOf(results: Result[]): string[] {
  const caught = results.filter(({ alarmS }) => alarmS !== null);
  const delaysS = caught.flatMap(({ alarmS, deadline }) =>
    deadline ? Math.max(0, (alarmS ?? 0) - deadline.fromS) : [],
  );
  return [
    share(results.flatMap(({ deadline, inTime }) => (deadline ? inTime : []))),
    share(results.map(({ alarmS }) => alarmS !== null)),
    delaysS.length === 0 ? '-' : `${median(delaysS).toFixed(0)}, ${quantile(delaysS, 0.9).toFixed(0)}`,
    share(caught.map(({ lapsedS }) => lapsedS === null)),
    share(caught.flatMap(({ resolved }) => resolved ?? [])),
  ];
}

function tableBy(title: string, results: Result[], keyOf: (result: Result) => string): string {
  const keys = [...new Set(results.map(keyOf))];
  const rows = keys.map((key) => [key, ...cellsOf(results.filter((result) => keyOf(result) === key))]);
  const header = [title, 'in time', 'caught at all', 'delay, s: median, 90%', 'held', 'resolved'];
  return `\n${table(header, [...rows, ['all', ...cellsOf(results)]])}`;
}

export function printReport(results: Result[]): void {
  if (results.length === 0) throw new Error('no draw matches that set, file and family');
  const due = results.filter(({ deadline }) => deadline !== null);
  const apart = results.filter(({ deadline }) => deadline === null);
  const kindOf = ({ deadline, size }: Result): string => `${deadline?.rule} ${size.label.split(' ')[0]}`;
  const bySize = due.toSorted(
    (one, other) => kindOf(one).localeCompare(kindOf(other)) || one.size.rank - other.size.rank,
  );
  console.log(tableBy('recording', due, ({ file }) => file));
  console.log(tableBy('rule and size', bySize, ({ deadline, size }) => `${deadline?.rule}: ${size.label}`));
  if (apart.length > 0) {
    const keyOf = ({ family, fixed, exemption }: Result): string => `${fixed ? exemption : 'not fixed'}: ${family}`;
    const sorted = apart.toSorted((one, other) => keyOf(one).localeCompare(keyOf(other)));
    console.log(tableBy('no rule applies', sorted, keyOf));
  }
  console.log(tableBy('family', due, ({ family }) => family));
  console.log(`\n${results.length} draws: a deadline applies to ${due.length}, and none to ${apart.length}.`);
}
