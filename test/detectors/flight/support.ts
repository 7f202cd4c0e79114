import { newEpoch, newFix, newSample } from '../../../src/domain/records.ts';
import { crossed } from '../../../src/domain/votes.ts';
import { replay } from '../../../src/evaluation/replay.ts';
import { simulateFlight } from '../../../src/simulation/flight/simulator.ts';
import { compileTopology } from '../../../src/topology/pipeline.ts';
import { loadTopology } from '../../../src/topology/topology.ts';
import { scratchFile } from '../../support/files.ts';

export const flight = (options = {}) => [...simulateFlight({ seed: 1, durationS: 200, imuHz: 20, ...options })];

/** Runs only the named detectors, and gives the alert lines, the crossed votes and the trusted track. */
export async function watch(detectors, records) {
  const entries = Array.isArray(detectors) ? Object.fromEntries(detectors.map((name) => [name, {}])) : detectors;
  const newPipeline = await compileTopology(
    loadTopology(scratchFile('only.yaml', JSON.stringify({ detectors: entries, only: Object.keys(entries) }))),
  );
  const [votes, track, abstentions] = [[], [], new Set()];
  const alerts = replay(newPipeline(), records, {}, ({ judged, tracks }) => {
    track.push(...tracks);
    for (const { frame, ballots } of judged) {
      for (const vote of ballots.flatMap((ballot) => ballot.votes)) {
        if (vote.abstains !== null) abstentions.add(vote.abstains);
        if (crossed(vote) || vote.candidates) votes.push({ ...vote, uptimeS: frame.uptimeS });
      }
    }
  });
  return {
    alerts,
    track,
    abstentions,
    offers: votes.filter((vote) => vote.candidates),
    crossings: votes.filter(crossed),
  };
}

const during = ({ uptimeS }, [fromS, toS = Number.POSITIVE_INFINITY]) => uptimeS >= fromS && uptimeS < toS;

/** `change` gets the part and the time since the span began, and gives the fields to replace. */
export const editEpochs = (records, span, change) =>
  records.map((record) =>
    record.epoch && during(record, span)
      ? { ...record, epoch: newEpoch({ ...record.epoch, ...change(record.epoch, record.uptimeS - span[0]) }) }
      : record,
  );

export const editFixes = (records, span, change) =>
  editEpochs(records, span, ({ fix }, sinceS) => ({ fix: fix && newFix({ ...fix, ...change(fix, sinceS) }) }));

export const editSamples = (records, span, change) =>
  records.map((record) =>
    record.sample && during(record, span)
      ? { ...record, sample: newSample({ ...record.sample, ...change(record.sample, record.uptimeS - span[0]) }) }
      : record,
  );
