import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random, randomFor } from '../../src/domain/random.ts';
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
