import type { HistoryOptions } from '../../history/history-store.ts';
import { LiveHistory } from '../../history/live-history.ts';
import type { Topology } from '../../topology/topology.ts';
import { printProblem } from '../terminal.ts';

const memoryMegabytes = 100;

const warn = (message: string): void => printProblem('history', message);

/** For a command that must answer from all that it has read. */
export const wholeHistory: HistoryOptions = {
  keepDays: Number.MAX_SAFE_INTEGER,
  maxMegabytes: Number.POSITIVE_INFINITY,
  warn,
};

/** In the folder, which the caller holds, or else in memory. With neither folder nor port, nobody could ask. */
export function openHistory({ history, fleet }: Topology, folder?: string, port?: number): LiveHistory | undefined {
  if (folder === undefined && port === undefined) return undefined;
  const maxMegabytes = Math.min(
    history.maxMegabytes,
    folder === undefined ? memoryMegabytes : Number.POSITIVE_INFINITY,
  );
  return new LiveHistory({ ...history, maxMegabytes, folder, warn }, fleet.saveS);
}
