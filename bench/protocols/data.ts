import { trainingFlights } from '../../scripts/training-recordings.ts';
import { Random } from '../../src/domain/random.ts';
import { vehicleSet } from '../../src/features/vehicle/rows.ts';
import { drift, injectFlight } from '../../src/simulation/flight/attacks.ts';
import { readAll } from '../../src/sources/recording.ts';
import { clean, Dataset, type Series } from '../../src/training/dataset.ts';
import { labelsOf } from '../../src/training/sources/flight-takes.ts';
import { seriesOf } from '../../src/training/sources/series.ts';
import { readTables, type TableOptions } from '../../src/training/sources/tables.ts';
import { unseen } from '../models/votes.ts';
import { recordingPath } from '../support/files.ts';

async function tables(names: string[], options: TableOptions): Promise<Dataset> {
  const paths = names.map((name) => recordingPath(`tables/${name}.csv.gz`));
  return (await readTables([paths], options, () => {}))[0];
}

/** Each clean flight once, with the paper's drift of 3 m/s to the east for a minute. */
async function injectedFlights(): Promise<Dataset> {
  const random = new Random(1);
  const series: Series[] = [];
  for (const { file, name } of unseen('flights/', trainingFlights).filter(({ kind }) => kind === 'clean')) {
    const records = await readAll(file);
    const uptimesS = records.flatMap(({ epoch, uptimeS }) => (epoch?.fix ? (uptimeS ?? []) : []));
    const startS = uptimesS[Math.floor(random.uniform(0.3, 0.7) * uptimesS.length)];
    const attack = drift({ startS, endS: startS + 60 });
    series.push(
      seriesOf(
        vehicleSet,
        { records: injectFlight(records, attack), labelAt: labelsOf(attack, clean, clean) },
        name,
        false,
      ),
    );
  }
  return new Dataset(vehicleSet, vehicleSet.features, series, []);
}

const nayfeh = ['train-attack', 'train-clean', 'test-attack', 'test-clean'].map((part) => `nayfeh-${part}`);

export const datasets: Record<string, () => Promise<Dataset>> = {
  'AV-GPS': () => tables(['AV-GPS-Dataset-2', 'AV-GPS-Dataset-3'], { label: 'Data Type' }),
  Nayfeh: () => tables(nayfeh, { label: 'label', drop: ['run'] }),
  flights: injectedFlights,
};
