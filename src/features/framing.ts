import { type Frame, type InputRecord, newSite, type Signal } from '../domain/records.ts';
import { followSchedule, type Schedule } from './schedule.ts';
import { advance, elapsedOf, startTimeline, type Timeline } from './timeline.ts';

export interface FramingState extends Pick<Frame, 'site' | 'samples' | 'navigation' | 'clockOffsets'> {
  /** Every frame gets this one string, so that the stages' maps need not hash and compare a new one each time. */
  device: string | null;
  timeline: Timeline;
  /** The highest sequence number of each recent session. */
  sequences: Map<string, number>;
  frames: number;
  frameAtS: number;
  slots: Map<number, number>;
  peers?: Frame['peers'];
  contradictions?: Frame['contradictions'];
  schedule?: Schedule;
}

/** Several times what a receiver of all constellations and bands meets in a day. */
const maxSlots = 4096;
const maxPending = 4096;
const maxPeerEpochs = 100;
/** Each recording is one, and a folder of years of daily files may be sent again. */
const maxSessions = 2000;
/** A little over a second, so that a 1 Hz fix with some jitter still closes its own frame. */
const withoutEpochS = 1.25;

export function startFraming(): FramingState {
  return {
    device: null,
    timeline: startTimeline(),
    sequences: new Map(),
    frames: 0,
    frameAtS: 0,
    site: newSite(),
    slots: new Map(),
    samples: [],
    navigation: [],
    clockOffsets: [],
    peers: null,
    contradictions: null,
  };
}

/** Records without a session are not numbered. */
function isRepeat({ sequences }: FramingState, { session, sequence }: InputRecord): boolean {
  if (session === '') return false;
  if (sequence <= (sequences.get(session) ?? -1)) return true;
  sequences.set(session, sequence);
  if (sequences.size > maxSessions) sequences.delete(sequences.keys().next().value as string);
  return false;
}

function slotOf(slots: Map<number, number>, { satellite, code }: Signal): number {
  const key =
    ((satellite.charCodeAt(0) & 31) << 20) |
    ((satellite.charCodeAt(1) & 15) << 16) |
    ((satellite.charCodeAt(2) & 15) << 12) |
    ((code.charCodeAt(0) & 15) << 8) |
    (code.charCodeAt(1) & 255);
  const slot = slots.get(key) ?? slots.size;
  if (slot === slots.size && slot < maxSlots) slots.set(key, slot);
  return Math.min(slot, maxSlots - 1);
}

/** A new list in the state would outlive the frame, and the garbage collector would have to move it. */
function taken<Item>(pending: Item[]): Item[] {
  return pending.length === 0 ? [] : pending.splice(0);
}

function closeFrame(state: FramingState, record: InputRecord): Frame {
  const line = state.timeline;
  state.device ??= record.device;
  const wasInWindow = !!state.schedule?.current;
  if (record.control === 'maintenance' || state.site.maintenance?.length > 0)
    state.schedule ??= { commanded: [], spent: [], current: null, endS: 0 };
  const maintenance = state.schedule ? followSchedule(state.schedule, record, state.site, elapsedOf(line)) : null;
  const frame: Frame = {
    device: state.device,
    kind: record.kind,
    index: state.frames++,
    session: record.session,
    sequence: record.sequence,
    timeS: line.timeS,
    stepS: line.timeS - state.frameAtS,
    intervalS: line.intervalS,
    gnssTimeMs: record.gnssTimeMs,
    uptimeS: record.uptimeS ?? line.uptimeS,
    receivedAtMs: record.receivedAtMs,
    monotonicS: record.monotonicS,
    claimedJumpS: line.claimedJumpS,
    independentClock: line.uptimeS !== null || line.receivedAtMs !== null || line.monotonicS !== null,
    afterLateEpoch: line.afterLateEpoch ?? false,
    rebooted: line.rebooted,
    control: record.control,
    site: state.site,
    epoch: record.epoch,
    slots: record.epoch?.signals.map((signal) => slotOf(state.slots, signal)) ?? [],
    samples: taken(state.samples),
    navigation: taken(state.navigation),
    clockOffsets: taken(state.clockOffsets),
    residuals: [],
    candidates: null,
    cn0Db: null,
    carrierM: null,
    codeM: null,
    summary: null,
    comparisons: null,
    peers: state.peers ?? null,
    contradictions: state.contradictions ?? null,
    failures: null,
    note: record.note ?? null,
    maintenance,
    afterMaintenance: wasInWindow && maintenance === null,
  };
  line.claimedJumpS = 0;
  line.rebooted = line.afterLateEpoch = false;
  state.frameAtS = line.timeS;
  state.peers = null;
  state.contradictions = null;
  return frame;
}

function isDue(state: FramingState, { epoch, control }: InputRecord): boolean {
  const pending = state.samples.length + state.navigation.length + state.clockOffsets.length;
  if (epoch !== null || pending >= maxPending) return true;
  if (control !== null) return control !== 'end' || state.samples.length > 0;
  return state.samples.length > 0 && state.timeline.timeS - state.frameAtS >= withoutEpochS;
}

/** Takes the device's next record, and gives the frame that it closes, if any. */
export function frameRecord(state: FramingState, record: InputRecord): Frame | null {
  if (record.peer) {
    if (state.frames > 0) state.peers = [...(state.peers ?? []), record.peer].slice(-maxPeerEpochs);
    return null;
  }
  if (record.contradiction) {
    state.contradictions = [...(state.contradictions ?? []), record.contradiction].slice(-maxPending);
    return null;
  }
  if (isRepeat(state, record)) return null;
  if (!advance(state.timeline, record)) record = { ...record, epoch: null, gnssTimeMs: null };
  // Samples from before a reboot must not be integrated with those after it.
  if (state.timeline.rebooted && state.samples[0]?.timeS < state.timeline.timeS - withoutEpochS) state.samples = [];
  if (record.site !== null) state.site = record.site;
  if (record.sample !== null) state.samples.push({ timeS: state.timeline.timeS, sample: record.sample });
  if (record.navigation !== null) state.navigation.push(record.navigation);
  if (record.clockOffset !== null) state.clockOffsets.push(record.clockOffset);
  return isDue(state, record) ? closeFrame(state, record) : null;
}
