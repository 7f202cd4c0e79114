import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random, randomFor } from '../../src/domain/random.ts';
import { newInputRecord, newLeapSeconds, newNavigation, newSite } from '../../src/domain/records.ts';
import { recordToJson } from '../../src/formats/jsonl/write.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { scratchFolder } from './pipeline.ts';

/**
 * Two receivers, `east` and `west`. Each satellite's carrier differs between them by a fraction of its own, and by one
 * that all share where `captured(second, satellite)` holds. Neither sees anything by itself.
 */
export function twoAntennas({
  durationS = 150,
  seed = 1,
  captured = (second, _) => second >= 60 && second < 100,
} = {}) {
  const random = new Random(seed);
  const east = [...simulateReceiver({ device: 'east', durationS, seed })].filter(({ epoch }) => epoch !== null);
  const west = east.map((record, second) => {
    const signals = record.epoch.signals.map((signal) => {
      const cycles = captured(second, signal.satellite)
        ? 0.3
        : randomFor(signal.satellite + signal.code, seed).uniform(0, 1);
      const carrierPhaseCycles =
        signal.carrierPhaseCycles && signal.carrierPhaseCycles + cycles + random.normal(0, 0.01);
      return { ...signal, carrierPhaseCycles };
    });
    return { ...record, device: 'west', epoch: { ...record.epoch, signals } };
  });
  return { east, west };
}

/** Each device's recording under its own name, and their inventory. */
export function siteFiles(recordsByDevice, antennaOf = (device) => device) {
  const folder = scratchFolder();
  const devices = Object.keys(recordsByDevice);
  for (const device of devices)
    writeFileSync(
      join(folder, device),
      recordsByDevice[device].map((record) => `${recordToJson(record, device)}\n`).join(''),
    );
  const inventory = join(folder, 'inventory.yaml');
  const entries = devices.map((device) => [device, { site: 'substation', antenna: antennaOf(device), fixed: true }]);
  writeFileSync(inventory, JSON.stringify({ devices: Object.fromEntries(entries) }));
  return { inventory, files: devices.map((device) => join(folder, device)) };
}

/** Receivers at `longitudesDeg`, in step. From 30 s to 70 s, `forge` changes the navigation data of the last. */
export function distantSites(forge, longitudesDeg = [5, 10, 15, 20], durationS = 110) {
  const streams = longitudesDeg.map((longitudeDeg, index) => {
    const [device, position] = [`site-${index}`, { latitudeDeg: 48, longitudeDeg, altitudeM: 500 }];
    const records = [...simulateReceiver({ device, seed: index + 1, position, durationS })];
    const heard = records.flatMap(({ navigation }) => navigation ?? []).slice(0, 8);
    heard.push(newNavigation({ leapSeconds: newLeapSeconds({ current: 18 }) }));
    return records
      .filter(({ epoch }) => epoch !== null)
      .map((record, second) => {
        const forged = index === longitudesDeg.length - 1 && second >= 30 && second < 70;
        const navigation = second % 10 === 0 ? (forged ? forge(structuredClone(heard)) : heard) : [];
        const site = second === 0 ? newSite({ fixed: true }) : null;
        return [...navigation.map((each) => newInputRecord({ device, site, navigation: each })), record];
      });
  });
  return streams[0].map((_, second) => streams.flatMap((stream) => stream[second]));
}

/** 150 ns on one satellite's clock, which is too little for the receiver's own checks. */
export function forgeOneClock(heard) {
  heard[0].ephemeris.af0S += 1.5e-7;
  return heard;
}
