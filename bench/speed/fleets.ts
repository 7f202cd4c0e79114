import { readAll } from '../../src/sources/recording.ts';
import { recordingPath } from '../support/files.ts';
import { fleetLoad, type Load, recordedLoad } from '../support/load.ts';
import { type Phases, settlingS } from './live-fleet.ts';

export type FleetName = 'simulated' | 'recorded' | 'drones';

/** 67 signals of two bands, from a u-blox ZED-F9T. */
export const multiBand = 'receivers/F9T-L2-5min.ubx.gz';
/** By then every check of a receiver votes, and a drone has taken off. */
export const warmS = 45;
/** The last attack begins 12 s after the first. */
const alarmS = 22;
/** 300 receivers that differ, so that no batch holds two copies of one for the compression to find. */
const seeds = 10;

/** A third of the simulated receivers is attacked after the quiet time. */
export async function fleetOf(
  name: FleetName,
  devices: number,
  quietS: number,
): Promise<{ load: Load; phases: Phases }> {
  const phases = { warmS, quietS, alarmS: 0 };
  if (name === 'drones') return { load: fleetLoad('vehicle', devices), phases };
  if (name === 'recorded') return { load: recordedLoad(await readAll(recordingPath(multiBand)), devices), phases };
  const attacksFromS = warmS + settlingS + quietS + 1;
  const load = fleetLoad('receiver', devices, { attacksFromS }, seeds, attacksFromS + alarmS);
  return { load, phases: { ...phases, alarmS } };
}
