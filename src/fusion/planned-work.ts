// A maintenance window is the device's one open alert while it lasts. Evidence is gathered behind it, and what
// the work cannot explain opens an alert of its own at the end.
import { distanceM, type LatLon } from '../domain/geodesy.ts';
import type { Judged } from '../domain/outputs.ts';
import { type Alert, type Epoch, type Frame, type MaintenanceWindow, newAlert, newNote } from '../domain/records.ts';
import { median } from '../domain/statistics.ts';
import { formatTime } from '../domain/time.ts';
import { crossed, forges } from '../domain/votes.ts';
import { isSameWindow } from '../features/schedule.ts';
import { alertId } from './alert-id.ts';
import { type AlertingState, clocksOf, resolve } from './alerting.ts';
import { type Held, holdEvidence, startEvidence } from './evidence.ts';
import type { FusionRules } from './rules.ts';
import { describeAcceptance, headlines } from './summary.ts';
import type { TrackState } from './track.ts';
import { judgeEvidence } from './verdict.ts';

/** What the device is compared with at the end of a window. */
export interface BeforeWork {
  position: LatLon | null;
  levelDbHz: number | null;
  /** The checks that showed a forgery already. No later work explains that. */
  forgeries: string[];
}

interface WorkState {
  alerting: AlertingState;
  track: TrackState;
  epoch: Epoch | null;
  beforeWork?: BeforeWork;
}

/** Two single fixes of one antenna lie this far apart, or three times their stated accuracy. */
const leastMoveM = 5;
/** The sky's own change moves the median C/N0 by less. */
const leastLevelChangeDb = 3;
/** A patch antenna without a ground plane is about this far below a geodetic one. */
const poorestAntennaDb = 8;

const checkOf = ({ vote }: Held): string => `${vote.detector}/${vote.check}`;

function levelOf(epoch: Epoch | null): number | null {
  const levels = epoch?.signals.flatMap(({ cn0DbHz }) => cn0DbHz ?? []) ?? [];
  return levels.length === 0 ? null : median(levels);
}

function describeWindow(device: string, { toMs, by, reason }: MaintenanceWindow): string {
  const until = `${formatTime(toMs)?.slice(0, 19).replace('T', ' ')} UTC`;
  return `Maintenance on ${device} until ${until}${by === null ? '' : `, by ${by}`}${reason === null ? '' : `: ${reason}`}.`;
}

/** The first line of a new alert, or the next of `open`. */
function lineOf(frame: Frame, open: Alert | null, fields: Pick<Alert, 'state' | 'summary'> & Partial<Alert>): Alert {
  const { device, sequence, gnssTimeMs, uptimeS, receivedAtMs, site } = frame;
  return newAlert({
    ...clocksOf(frame),
    id: open?.id ?? alertId(device, sequence, gnssTimeMs, uptimeS, receivedAtMs, 'maintenance'),
    revision: open ? open.revision + 1 : 0,
    severity: 'info',
    cause: 'maintenance',
    affects: ['position', 'time', 'signal'],
    devices: [device],
    kind: frame.kind,
    site: site.name,
    labels: site.labels,
    onsetS: open?.onsetS ?? frame.timeS,
    evidence: [],
    maintenance: frame.maintenance ?? open?.maintenance,
    ...fields,
  });
}

function acceptanceOf({ device, note }: Frame): Pick<Alert, 'summary' | 'accepted'> {
  const accepted = note ?? newNote();
  return { summary: `On ${device}, ${describeAcceptance(accepted)}.`, accepted };
}

function begin(state: WorkState, frame: Frame, maintenance: MaintenanceWindow, lines: Alert[]): void {
  const { alerting } = state;
  const { open } = alerting;
  state.beforeWork = {
    position: state.track.position,
    levelDbHz: levelOf(frame.epoch ?? state.epoch),
    forgeries: open && forges(open.cause) ? alerting.evidence.held.filter(({ counts }) => counts).map(checkOf) : [],
  };
  if (open === null) return;
  const summary = `${headlines[open.cause]} on ${frame.device} is held back for maintenance; it opens again if it outlasts the window.`;
  lines.push({ ...resolve(alerting, open, frame), summary, maintenance });
}

function during(
  state: WorkState,
  judged: Judged,
  maintenance: MaintenanceWindow,
  rules: FusionRules,
  lines: Alert[],
): void {
  const { alerting } = state;
  const { frame } = judged;
  function add(fields: Pick<Alert, 'summary'> & Partial<Alert>): void {
    const line = lineOf(frame, alerting.open, { state: 'firing', ...fields });
    lines.push(line);
    alerting.open = line;
  }
  if (alerting.open?.cause !== 'maintenance') begin(state, frame, maintenance, lines);
  const told = alerting.open?.maintenance;
  if (!told || !isSameWindow(told, maintenance)) add({ summary: describeWindow(frame.device, maintenance) });
  if (frame.control === 'accept') {
    alerting.evidence = startEvidence();
    add(acceptanceOf(frame));
  }
  holdEvidence(alerting.evidence, judged, rules, null);
  // For the marks that it leaves on evidence which adds up.
  judgeEvidence(alerting.evidence.held, null, rules);
}

function moveOf(before: BeforeWork | undefined, epoch: Epoch | null, { site }: Frame): number | null {
  const home = site.surveyed ?? before?.position;
  if (!site.fixed || !home || !epoch?.fix) return null;
  const movedM = distanceM(home, epoch.fix);
  return movedM > Math.max(leastMoveM, 3 * (epoch.fix.horizontalAccuracyM ?? 0)) ? movedM : null;
}

/** What is left of one check's evidence when the window ends. */
function afterWork(held: Held, before: BeforeWork | undefined, jamming: boolean, rules: FusionRules): Held[] {
  const { vote, latched, clearForS } = held;
  if (!latched && clearForS > 0) return [];
  if (rules.outlasting.has(vote.detector)) return [held];
  const jammed = jamming && vote.cause === 'jamming' && held.counts;
  if (!jammed && !before?.forgeries.includes(checkOf(held))) return [];
  // Its detector now learns the attack as normal, so its clear votes prove nothing.
  const finding = `${vote.finding ?? vote.check} (it outlasted maintenance, so only \`fixwatch accept\` ends this)`;
  return [{ ...held, latched: true, vote: { ...vote, finding, check: `${vote.check} before relearning` } }];
}

function end(state: WorkState, open: Alert, frame: Frame, rules: FusionRules): Alert {
  const { alerting, beforeWork } = state;
  const epoch = frame.epoch ?? (frame.control === 'silence' ? null : state.epoch);
  const movedM = moveOf(beforeWork, epoch, frame);
  const changeDb = (levelOf(epoch) ?? Number.NaN) - (beforeWork?.levelDbHz ?? Number.NaN);
  const { held } = alerting.evidence;
  // A poorer antenna weakens the signals too, but adds no power to the band.
  const powered = held.some(({ vote, clearForS }) => vote.detector === 'front-end' && crossed(vote) && clearForS === 0);
  const jamming = powered || changeDb <= -poorestAntennaDb;
  alerting.evidence.held = held.flatMap((each) => afterWork(each, beforeWork, jamming, rules));
  alerting.open = null;
  state.beforeWork = undefined;

  const findings = [
    ...(movedM === null ? [] : [`the site has moved by ${Math.round(movedM)} m`]),
    ...(Math.abs(changeDb) >= leastLevelChangeDb
      ? [`its signals are ${Math.round(Math.abs(changeDb))} dB ${changeDb > 0 ? 'stronger' : 'weaker'} than before`]
      : []),
    'it is relearning its reception',
  ];
  const summary = `Maintenance on ${frame.device} has ended: ${findings.join('; ')}.`;
  return lineOf(frame, open, { state: 'resolved', summary, movedM });
}

/** Adds the lines of a maintenance window, and that of an `accept` which closes no alert. */
export function addPlannedLines(state: WorkState, judged: Judged, rules: FusionRules, lines: Alert[]): void {
  const { frame } = judged;
  const { open } = state.alerting;
  if (frame.maintenance) during(state, judged, frame.maintenance, rules, lines);
  else if (open?.cause === 'maintenance') {
    const line = end(state, open, frame, rules);
    lines.push(frame.note ? { ...line, accepted: frame.note } : line);
  } else if (open === null && frame.control === 'accept' && frame.note)
    lines.push(lineOf(frame, null, { state: 'resolved', ...acceptanceOf(frame) }));
}
