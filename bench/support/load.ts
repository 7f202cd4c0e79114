// Large fleets, as copies of a few simulated devices, since simulating costs more than judging.
import { type DeviceKind, type InputRecord, newInputRecord, newSite, type Site } from '../../src/domain/records.ts';
import { type FleetOptions, simulateFleet } from '../../src/simulation/fleet.ts';

export interface Load {
  kind: DeviceKind;
  devices: number;
  /** Stamped records, one list for each device: those from the last call up to `timeS`. */
  until(timeS: number): InputRecord[][];
}

const signalsPerEpoch = 30;
/** One for each epoch. */
export const stepsPerS: Record<DeviceKind, number> = { receiver: 1, vehicle: 5 };

/** Takes turns among the originals, whose records `originalsUntil` gives as `Load.until` does. */
function copiesOf(kind: DeviceKind, devices: number, sites: Site[], originalsUntil: Load['until']): Load {
  const copies = Array.from({ length: devices }, (_, number) => ({ device: `${kind}-${number}`, sent: 0 }));
  function until(timeS: number): InputRecord[][] {
    const originals = originalsUntil(timeS);
    return copies.map((copy, number) =>
      originals[number % sites.length].map((original) => {
        const record = newInputRecord(original);
        record.device = copy.device;
        record.session = 'bench';
        if (copy.sent === 0) record.site = sites[number % sites.length];
        record.sequence = copy.sent++;
        return record;
      }),
    );
  }
  return { kind, devices, until };
}

function originalsOf(kind: DeviceKind, options: FleetOptions): Pick<Load, 'until'> & { sites: Site[] } {
  const originals = kind === 'receiver' ? { receivers: 40, drones: 0 } : { receivers: 0, drones: 8 };
  const fleet = simulateFleet({ ...originals, attacksFromS: Number.POSITIVE_INFINITY, ...options });
  const first = fleet.until(0);
  const sources = [
    ...new Set(first.filter((record) => kind === 'vehicle' || record.navigation).map(({ device }) => device)),
  ];
  function until(timeS: number): InputRecord[][] {
    const bySource = new Map(sources.map((source): [string, InputRecord[]] => [source, []]));
    for (const record of [...first.splice(0), ...fleet.until(timeS)]) {
      record.epoch?.signals.splice(signalsPerEpoch);
      bySource.get(record.device)?.push(record);
    }
    return [...bySource.values()];
  }
  return { sites: sources.map(fleet.siteOf), until };
}

/**
 * Receivers have raw measurements and ephemerides; drones 5 Hz GNSS and a 50 Hz IMU. By default none is attacked.
 * Each of the `seeds` gives 30 receivers or 8 drones that differ. The first `aheadS` are simulated at once, so that
 * the simulator does not make a live sender late; they must then be asked for step by step.
 */
export function fleetLoad(kind: DeviceKind, devices: number, options: FleetOptions = {}, seeds = 1, aheadS = 0): Load {
  const fleets = Array.from({ length: seeds }, (_, index) => originalsOf(kind, { seed: index + 1, ...options }));
  const sites = fleets.flatMap((fleet) => fleet.sites);
  const simulate: Load['until'] = (timeS) => fleets.flatMap((fleet) => fleet.until(timeS));
  const ahead = Array.from({ length: aheadS * stepsPerS[kind] }, (_, step) => simulate(step / stepsPerS[kind]));
  return copiesOf(kind, devices, sites, (timeS) => ahead.shift() ?? simulate(timeS));
}

/** Copies of a fixed receiver's recording at 1 Hz. */
export function recordedLoad(records: InputRecord[], devices: number): Load {
  let [next, epochs] = [0, 0];
  return copiesOf('receiver', devices, [newSite({ fixed: true })], (timeS) => {
    const due: InputRecord[] = [];
    while (epochs <= timeS && next < records.length) {
      const record = records[next++];
      due.push({ ...record, monotonicS: epochs });
      if (record.epoch !== null) epochs++;
    }
    return [due];
  });
}

/** The devices join over `overS`, so that their statuses do not all fall due in the same second. */
export function joining(load: Load, overS: number): Load {
  const steps = overS * stepsPerS[load.kind];
  const recent: InputRecord[][][] = [];
  function until(timeS: number): InputRecord[][] {
    recent.unshift(load.until(timeS));
    recent.splice(steps);
    return recent[0].map((_, number) => recent[number % steps]?.[number] ?? []);
  }
  return { ...load, until };
}

/** The records of each step, with the devices taking turns as they would on a live feed. */
export function* stepsOf(load: Load, fromS: number, toS: number): Generator<InputRecord[]> {
  const perS = stepsPerS[load.kind];
  for (let step = fromS * perS; step < toS * perS; step++) yield load.until(step / perS).flat();
}
