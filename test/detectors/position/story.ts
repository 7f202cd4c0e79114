import { isAlarm } from '../../../src/domain/alerts.ts';
import { moved } from '../../../src/domain/geodesy.ts';
import { replay } from '../../../src/evaluation/replay.ts';
import { simulateReceiver } from '../../../src/simulation/receiver/receiver.ts';
import { compileTopology } from '../../../src/topology/pipeline.ts';
import { loadTopology } from '../../../src/topology/topology.ts';
import { scratchFile } from '../../support/files.ts';

export const position = { latitudeDeg: 48.15, longitudeDeg: 11.57, altitudeM: 520 };
export const receiver = (options = {}) => [...simulateReceiver({ position, durationS: 600, ...options })];

let compiled;

/** What the position detectors alone make of the records. */
export async function watch(records, site = {}) {
  const topology = 'only: [site, motion, standstill, solution, navigation-data]';
  compiled ??= compileTopology(loadTopology(scratchFile('position.yaml', topology)));
  const last = new Map();
  const failures = [];
  const alerts = replay((await compiled)(), records, site, ({ judged }) => {
    for (const { votes, failure } of judged.flatMap(({ ballots }) => ballots)) {
      if (failure !== null) failures.push(failure);
      for (const vote of votes) {
        last.set(`${vote.detector} ${vote.check}`, vote);
        if (!Number.isFinite(vote.statistic / vote.threshold)) failures.push(JSON.stringify(vote));
      }
    }
  });
  if (failures.length > 0) throw new Error(failures[0]);
  const alarms = alerts.filter(isAlarm);
  return {
    alerts,
    alarm: alarms[0],
    cause: alarms.at(-1)?.cause,
    checks: alarms.flatMap(({ evidence }) => evidence.map((vote) => `${vote.detector} ${vote.check}`)),
    resolvedAtS: alerts.filter(({ state }) => state === 'resolved').map(({ timeS }) => timeS),
    lastVote: (name) => last.get(name),
  };
}

/** Changes the epochs from `fromS` to `toS`; `change` gives the fields to replace. */
export function edited(records, fromS, toS, change) {
  const startMs = records.find(({ epoch }) => epoch).gnssTimeMs;
  return records.map((record) => {
    const timeS = (record.gnssTimeMs - startMs) / 1000;
    if (!record.epoch || timeS < fromS || timeS >= toS) return record;
    return { ...record, epoch: { ...record.epoch, ...change(record.epoch, timeS - fromS) } };
  });
}

export const shifted = (fix, northM, more = {}) => ({ fix: { ...fix, ...moved(fix, northM, 0), ...more } });
