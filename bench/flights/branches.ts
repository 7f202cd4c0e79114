// Runs a real flight through a topology, and branches off it for trials.
import { isAlarm } from '../../src/domain/alerts.ts';
import type { Alert, InputRecord, TrackPoint } from '../../src/domain/records.ts';
import { addToTrack } from '../../src/fusion/track.ts';
import { type FlightAttack, injectFlight } from '../../src/simulation/flight/attacks.ts';
import { compileTopology, type Pipeline } from '../../src/topology/pipeline.ts';
import { loadTopology } from '../../src/topology/topology.ts';

/** The default topology, with another velocity model if one is named. */
export function pipelines(velocityModel?: string): Promise<() => Pipeline> {
  const topology = loadTopology();
  const detectors = topology.detectors.map((entry) =>
    entry.name === 'inertial' && velocityModel ? { ...entry, settings: { ...entry.settings, velocityModel } } : entry,
  );
  return compileTopology({ ...topology, detectors });
}

export interface Branch {
  /** The uptime of the last honest fix. */
  startS: number;
  /** The flight up to that fix, and the honest records of the time after it. */
  before: InputRecord[];
  after: InputRecord[];
  /** What the topology says when `attack` acts on the rest of the flight. */
  run(attack: FlightAttack, forS: number): { alerts: Alert[]; track: TrackPoint[] };
}

const firstBranchS = 15;

export const uptimeOf = ({ uptimeS }: InputRecord): number => uptimeS ?? 0;

/** The indices of fixes, about 30 s apart (5 s on short flights), after which the vehicle flies on for `spanS`. */
function branchPoints(records: InputRecord[], spanS: number): [number, number][] {
  const fixes: { index: number; timeS: number; steadyS: number }[] = [];
  let airborne: boolean | null = null;
  let armed = true;
  let steadyFromS = Number.POSITIVE_INFINITY;
  for (const [index, record] of records.entries()) {
    airborne = record.sample?.airborne ?? airborne;
    armed = record.sample?.armed ?? armed;
    if (!record.epoch?.fix) continue;
    const timeS = uptimeOf(record);
    if (!(airborne ?? armed) || !(Math.abs(timeS - (fixes.at(-1)?.timeS ?? Number.NaN)) < 3)) steadyFromS = timeS;
    fixes.push({ index, timeS, steadyS: timeS - steadyFromS });
  }
  const everyS = fixes.length > 0 && fixes[fixes.length - 1].timeS - fixes[0].timeS < 100 ? 5 : 30;
  const points: [number, number][] = [];
  let lastS = Number.NEGATIVE_INFINITY;
  for (const [place, { index, timeS, steadyS }] of fixes.entries()) {
    if (steadyS < firstBranchS || Math.abs(timeS - lastS) < everyS) continue;
    const end = fixes.slice(place).find((later) => Math.abs(later.timeS - timeS) >= spanS);
    if (end === undefined || end.steadyS < steadyS + spanS) continue;
    points.push([index + 1, end.index + 1]);
    lastS = timeS;
  }
  return points;
}

/** Each branch starts from the state that the honest flight has led to. None starts during an alarm. */
export function* branches(make: () => Pipeline, records: InputRecord[], spanS: number): Generator<Branch> {
  const [trunk, twig] = [make(), make()];
  let done = 0;
  let last: Alert | undefined;
  for (const [from, to] of branchPoints(records, spanS)) {
    const before = records.slice(done, from);
    last = trunk.process(before).alerts.at(-1) ?? last;
    done = from;
    if (last !== undefined && isAlarm(last)) continue;
    const startS = uptimeOf(records[from - 1]);
    const after = records.slice(from, to);
    function run(attack: FlightAttack, forS: number): ReturnType<Branch['run']> {
      for (const [index, { states }] of trunk.stages.entries()) {
        for (const [device, state] of states) twig.stages[index].states.set(device, structuredClone(state));
      }
      const attacked = injectFlight(
        after.filter((record) => uptimeOf(record) <= startS + forS),
        attack,
      );
      const { alerts, tracks } = twig.process([...attacked]);
      const track: TrackPoint[] = [];
      for (const point of tracks) addToTrack(track, point);
      return { alerts, track };
    }
    yield { startS, before, after, run };
  }
}

/** The airframe, or the family of like ones, that flew a recording. */
export function familyOf(name: string): string {
  const file = name.replace('flights/', '');
  return /^(ansfl|mavros|inertialnav-quad|pxf_copter|pxf_plane)/.exec(file)?.[0] ?? file.replace(/\.gz$/, '');
}

export const isMultirotor = (name: string): boolean => !/plane|drive/.test(name);

export function imuHzOf(records: InputRecord[]): number {
  const times = records.filter(({ sample }) => sample?.gyroRadps).map(uptimeOf);
  const steps = times.slice(1).map((timeS, index) => timeS - times[index]);
  return steps.length / (steps.filter((stepS) => stepS > 0 && stepS < 2).reduce((sum, stepS) => sum + stepS, 0) || 1);
}
