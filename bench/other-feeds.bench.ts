// False alarms on clean recordings cut down to what other devices send. --help lists the options.
import { Command, Option } from 'commander';
import type { InputRecord, Sample, Signal } from '../src/domain/records.ts';
import { table } from '../src/domain/table.ts';
import { replay } from '../src/evaluation/replay.ts';
import { alarmSpans } from '../src/evaluation/scoring.ts';
import { readLabelledSet } from '../src/sources/labelled-set.ts';
import { NavigationFeed } from '../src/sources/navigation-feed.ts';
import { sortFiles } from '../src/sources/navigation-files.ts';
import { readAll } from '../src/sources/recording.ts';
import { compileTopology } from '../src/topology/pipeline.ts';
import { loadTopology } from '../src/topology/topology.ts';
import { recordingPath } from './support/files.ts';
import { inSet, recordingSets } from './support/held-out.ts';

type Variant = (records: InputRecord[]) => InputRecord[];

function keepEpochs(keep: (index: number) => boolean): Variant {
  return (records) => {
    let index = 0;
    return records.map((record) =>
      record.epoch === null || keep(index++) ? record : { ...record, epoch: null, gnssTimeMs: null },
    );
  };
}

function editSignals(edit: (signals: Signal[]) => Signal[]): Variant {
  return (records) =>
    records.map((record) =>
      record.epoch ? { ...record, epoch: { ...record.epoch, signals: edit(record.epoch.signals) } } : record,
    );
}

function without(fields: Partial<Sample>): Variant {
  return (records) =>
    records.map((record) => (record.sample ? { ...record, sample: { ...record.sample, ...fields } } : record));
}

/** Fixes at 2 Hz and no usable IMU, with every tenth message lost. */
function overRadio(attitudeHz: number): Variant {
  return (records) => {
    const [attitudes, fixes] = [attitudeHz, 2].map((rateHz) => {
      let sent = Number.NaN;
      return (uptimeS: number | null): boolean => {
        const slot = Math.floor((uptimeS ?? 0) * rateHz);
        const due = slot !== sent && slot % 10 !== 9;
        sent = slot;
        return due;
      };
    });
    return without({ accelMps2: null, gyroRadps: null })(records).map(({ sample, epoch, ...record }) => ({
      ...record,
      sample: sample?.attitude && !attitudes(record.uptimeS) ? { ...sample, attitude: null } : sample,
      ...(epoch && !fixes(record.uptimeS) ? { epoch: null, gnssTimeMs: null } : { epoch }),
    }));
  };
}

const blanked = (fields: Partial<Signal>): Variant =>
  editSignals((signals) => signals.map((signal) => ({ ...signal, ...fields })));
const from =
  (share: number): Variant =>
  (records) =>
    records.slice(Math.floor(share * records.length));

const shared: Record<string, Variant> = {
  'starts a third in': from(1 / 3),
  'starts two thirds in': from(2 / 3),
  'every 5th epoch': keepEpochs((index) => index % 5 === 0),
  '1 epoch in 17 lost': keepEpochs((index) => index % 17 !== 16),
  'gaps of 12 epochs': keepEpochs((index) => index % 100 < 88),
};

const variants: Record<InputRecord['kind'], Record<string, Variant>> = {
  receiver: {
    ...shared,
    'every 30th epoch': keepEpochs((index) => index % 30 === 0),
    'GPS L1 only': editSignals((signals) =>
      signals.filter(({ satellite, code }) => satellite[0] === 'G' && code === '1C'),
    ),
    'strong signals only': editSignals((signals) => signals.filter(({ cn0DbHz }) => cn0DbHz === null || cn0DbHz >= 38)),
    'no Doppler': blanked({ dopplerHz: null }),
    'no carrier': blanked({ carrierPhaseCycles: null }),
  },
  vehicle: {
    ...shared,
    'no attitude': without({ attitude: null }),
    'no attitude or compass': without({ attitude: null, magUt: null }),
    'no IMU': without({ accelMps2: null, gyroRadps: null }),
    'attitude only': without({ accelMps2: null, gyroRadps: null, airframe: null, airspeedMps: null }),
    'radio, attitude at 4 Hz': overRadio(4),
    'radio, attitude at 2 Hz': overRadio(2),
    'no flight state': without({ armed: null, airborne: null, airframe: null, airspeedMps: null, waypoint: null }),
  },
};

const command = new Command('npm run bench -- other-feeds')
  .argument('[file]', 'a pattern of the recordings', '')
  .argument('[variant]', 'a pattern of the feeds', '')
  .addOption(new Option('--devices <kind>').choices(['receivers', 'flights']))
  .addOption(new Option('--set <set>').choices([...recordingSets, 'all']).default('tuning'))
  .option('--topology <name|file>', 'of the detectors', 'default');

export async function run(args: string[]): Promise<void> {
  const { devices = '', set, topology } = command.parse(args, { from: 'user' }).opts();
  const [filePattern, variantPattern] = command.processedArgs;
  const newPipeline = await compileTopology(loadTopology(topology));
  const recordings = readLabelledSet(recordingPath('index.json'));
  const totals = new Map<string, [runs: number, alarmed: number]>();
  for (const { file, name, kind, navigation, fixed } of recordings) {
    if (kind !== 'clean' || !new RegExp(filePattern).test(name)) continue;
    if (!name.startsWith(devices) || (set !== 'all' && !inSet(set, name))) continue;
    const records = await readAll(file);
    const orbits = (await sortFiles([file, ...navigation])).navigation;
    for (const [variant, change] of Object.entries(variants[records[0].kind])) {
      if (!new RegExp(variantPattern).test(variant)) continue;
      const [alarm] = alarmSpans(replay(newPipeline(), new NavigationFeed(orbits).serve(change(records)), { fixed }));
      const key = `${records[0].kind}: ${variant}`;
      const [runs, alarmed] = totals.get(key) ?? [0, 0];
      totals.set(key, [runs + 1, alarmed + (alarm ? 1 : 0)]);
      if (alarm)
        console.log(
          `${variant}, at ${alarm.fromS.toFixed(0)} s, ${alarm.lines[0].evidence.map(({ detector, check }) => `${detector}/${check}`).join(' ')}: ${alarm.lines[0].summary}`,
        );
    }
  }
  console.log(
    table(
      ['feed', 'recordings', 'with a false alarm'],
      [...totals].map(([key, counts]) => [key, ...counts]),
    ),
  );
}
