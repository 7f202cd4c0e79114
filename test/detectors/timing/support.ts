import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { timingDetectors } from '../../../src/detectors/timing/index.ts';
import { replay } from '../../../src/evaluation/replay.ts';
import { compileTopology } from '../../../src/topology/pipeline.ts';
import { loadTopology } from '../../../src/topology/topology.ts';
import { scratchFolder } from '../../support/pipeline.ts';

let compiled;

function compile() {
  const file = join(scratchFolder(), 'timing.yaml');
  writeFileSync(file, JSON.stringify({ only: timingDetectors.map(({ name }) => name) }));
  return compileTopology(loadTopology(file));
}

/** The alert lines of the timing detectors alone. */
export async function timingAlerts(records, site = { fixed: true }, observe = undefined) {
  compiled ??= compile();
  return replay((await compiled)(), records, site, observe);
}

/** The last vote of a check. */
export async function lastVote(records, check, site = { fixed: true }) {
  let last;
  await timingAlerts(records, site, ({ judged }) => {
    for (const { frame, ballots } of judged)
      if (frame.epoch) last = ballots.flatMap(({ votes }) => votes).find((vote) => vote.check === check) ?? last;
  });
  return last;
}

/** Changes each epoch's record, given its number. Null drops it. */
export function edited(records, edit) {
  let index = 0;
  return [...records].flatMap((record) => (record.epoch === null ? record : (edit(record, index++) ?? [])));
}

export const withEpoch = (record, fields) => ({ ...record, epoch: { ...record.epoch, ...fields } });

export const withSignals = (record, change) =>
  withEpoch(record, { signals: record.epoch.signals.map((signal) => ({ ...signal, ...change(signal) })) });

export const causesOf = (alerts) => [...new Set(alerts.map(({ cause }) => cause))];
