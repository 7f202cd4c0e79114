// Large fleets, as copies of a few simulated devices, since simulating costs more than judging.
import { type DeviceKind, type InputRecord, newInputRecord } from '../../src/domain/records.ts';
import { type FleetOptions, simulateFleet } from '../../src/simulation/fleet.ts';

export interface Load {
  kind: DeviceKind;
  devices: number;
  /** Stamped records, one list for each device: those from the last call up to `timeS`. */
  until(timeS: number): InputRecord[][];
}

export const signalsPerEpoch = 30;

/** Receivers have raw measurements and ephemerides; drones 5 Hz GNSS and a 50 Hz IMU. By default none is attacked. */
export function fleetLoad(kind: DeviceKind, devices: number, options: FleetOptions = {}): Load {
  const originals = kind === 'receiver' ? { receivers: 40, drones: 0 } : { receivers: 0, drones: 8 };
  const fleet = simulateFleet({ ...originals, attacksFromS: Number.POSITIVE_INFINITY, ...options });
  const first = fleet.until(0);
  const sources = [
    ...new Set(first.filter((record) => kind === 'vehicle' || record.navigation).map(({ device }) => device)),
  ];
  const copies = Array.from({ length: devices }, (_, number) => ({
    device: `${kind}-${number}`,
    source: sources[number % sources.length],
    sent: 0,
  }));

  function until(timeS: number): InputRecord[][] {
    const bySource = new Map(sources.map((source): [string, InputRecord[]] => [source, []]));
    for (const record of [...first.splice(0), ...fleet.until(timeS)]) {
      record.epoch?.signals.splice(signalsPerEpoch);
      bySource.get(record.device)?.push(record);
    }
    return copies.map((copy) =>
      (bySource.get(copy.source) as InputRecord[]).map((original) => {
        const record = newInputRecord(original);
        record.device = copy.device;
        record.session = 'bench';
        if (copy.sent === 0) record.site = fleet.siteOf(copy.source);
        record.sequence = copy.sent++;
        return record;
      }),
    );
  }

  return { kind, devices, until };
}

/** The records of each step, with the devices taking turns as they would on a live feed. */
export function* stepsOf(load: Load, fromS: number, toS: number): Generator<InputRecord[]> {
  const perS = load.kind === 'receiver' ? 1 : 5;
  for (let step = fromS * perS; step < toS * perS; step++) yield load.until(step / perS).flat();
}
