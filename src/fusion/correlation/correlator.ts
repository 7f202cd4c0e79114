import { distanceM } from '../../domain/geodesy.ts';
import type { Alert, Status } from '../../domain/records.ts';
import { groupsOf } from './grouping.ts';
import { clocksOf, closingLine, type Incident, incidentOf, type LineClocks } from './incident.ts';
import type { CorrelationRules } from './rules.ts';
import { isOutdated, samePositionM, type Troubled, troubleOf } from './troubled.ts';

/** Plain data. It reads no clock: waits run on each device's own timeline. */
export interface CorrelatorState {
  troubled: Map<string, Troubled>;
  /** When each device's trouble changed, until the next grouping takes that in. */
  changedAtS: Map<string, number>;
  /** The latest status of each device that has ever been troubled. */
  clocks: Map<string, LineClocks>;
  incidents: Incident[];
}

export function startCorrelator(): CorrelatorState {
  return { troubled: new Map(), changedAtS: new Map(), clocks: new Map(), incidents: [] };
}

function differs(now: Troubled, before: Troubled | undefined): boolean {
  if (!before || now.alarm?.cause !== before.alarm?.cause || now.alarm?.severity !== before.alarm?.severity)
    return true;
  if (now.displacedTo === null) return false;
  return before.displacedTo === null || distanceM(now.displacedTo, before.displacedTo) > samePositionM / 10;
}

function stillTroubled(state: CorrelatorState, { line }: Incident): string[] {
  return line.devices.filter((device) => state.troubled.has(device));
}

function close(state: CorrelatorState, ended: Incident[], clocks: LineClocks, reason: string): Alert[] {
  state.incidents = state.incidents.filter((incident) => !ended.includes(incident));
  return ended.map((incident) => closingLine(incident, clocks, reason));
}

function regroup(state: CorrelatorState, clocks: LineClocks, rules: CorrelationRules): Alert[] {
  state.changedAtS.clear();
  const lines: Alert[] = [];
  for (const group of groupsOf([...state.troubled.values()], rules)) {
    const devices = new Set(group.members.map(({ device }) => device));
    const touched = state.incidents.filter(({ line }) => line.devices.some((device) => devices.has(device)));
    const open = touched.find(({ line }) => line.scope === group.scope);
    const next = incidentOf(group, open, clocks, rules.minDevices);
    if (next === null) continue;
    lines.push(next.line);
    if (open) Object.assign(open, next);
    else state.incidents.push(next);
    const absorbed = touched.filter(
      (incident) => incident !== open && stillTroubled(state, incident).every((device) => devices.has(device)),
    );
    lines.push(...close(state, absorbed, clocks, `it is part of incident ${next.line.id}`));
  }
  return lines;
}

function recover(state: CorrelatorState, device: string, clocks: LineClocks): Alert[] {
  if (!state.troubled.delete(device)) return [];
  state.changedAtS.delete(device);
  // One device left over is that device's own alert.
  const ended = state.incidents.filter(
    (incident) => incident.members.has(device) && stillTroubled(state, incident).length < 2,
  );
  return close(state, ended, clocks, 'its devices are no longer alarmed together');
}

/** Takes the next status of any device, and gives the incident lines that it causes. */
export function correlate(state: CorrelatorState, status: Status, rules: CorrelationRules): Alert[] {
  const { device, timeS } = status;
  const now = troubleOf(status);
  const latest = state.clocks.get(device);
  if ((now === null && latest === undefined) || isOutdated(status, latest)) return [];
  const clocks = clocksOf(status);
  state.clocks.set(device, clocks);
  if (now === null) return recover(state, device, clocks);

  if (!state.changedAtS.has(device) && differs(now, state.troubled.get(device))) state.changedAtS.set(device, timeS);
  state.troubled.set(device, now);
  const changedAtS = state.changedAtS.get(device);
  return changedAtS !== undefined && timeS - changedAtS >= rules.gatherS ? regroup(state, clocks, rules) : [];
}

/** For a retired device. */
export function forgetDevice(state: CorrelatorState, device: string): Alert[] {
  const clocks = state.clocks.get(device);
  state.clocks.delete(device);
  return clocks ? recover(state, device, clocks) : [];
}
