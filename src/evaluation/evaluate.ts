import type { Outputs } from '../domain/outputs.ts';
import type { Alert, Cause } from '../domain/records.ts';
import { median, poissonUpperBound } from '../domain/statistics.ts';
import { secondsPerDay } from '../domain/time.ts';
import { crossed } from '../domain/votes.ts';
import { type LabelledRecording, placeIn, startOf } from '../sources/labelled-set.ts';
import { falseAlarms, type Span, scoreAttack } from './scoring.ts';

export interface AttackResult {
  cause: Cause;
  delayS: number | null;
  namedCause: Cause | null;
  /** As the detectors estimated it at the alarm. */
  errorAtAlarm: string | null;
  held: boolean;
  recoveryS: number | null;
  /** The detectors in the evidence of the first alarm line. */
  raisedBy: string[];
  /** The detectors that crossed at any time during the attack. */
  seenBy: string[];
}

export interface RecordingResult {
  name: string;
  weakLabels: boolean;
  cleanS: number;
  attacks: AttackResult[];
  falseAlarms: Alert[];
}

interface SeenAttack extends Span {
  cause: Cause;
  seenBy: Set<string>;
}

interface DeviceRun {
  durationS: number;
  alerts: Alert[];
  /** By the index of their label. */
  attacks: (SeenAttack | undefined)[];
}

/** Jamming that turns into spoofing is one attack, with one alarm. */
function joinAdjacent(attacks: SeenAttack[]): SeenAttack[] {
  const joined: SeenAttack[] = [];
  for (const attack of attacks.sort((one, other) => one.fromS - other.fromS)) {
    const last = joined.at(-1);
    if (last && attack.fromS <= last.toS + 2) {
      last.toS = Math.max(last.toS, attack.toS);
      last.seenBy = new Set([...last.seenBy, ...attack.seenBy]);
    } else joined.push(attack);
  }
  return joined;
}

function errorOf(line: Alert | null): string | null {
  const vote = line?.evidence.find(({ error, aspect }) => error !== null && aspect !== 'signal');
  if (!vote?.error) return null;
  return vote.aspect === 'time' ? `${Math.abs(vote.error * 1e9).toFixed(0)} ns` : `${vote.error.toFixed(0)} m`;
}

function detectorsOf(line: Alert | null): string[] {
  return [...new Set(line?.evidence.map((vote) => vote.detector))];
}

/** Follows one labelled recording through a pipeline. */
export class RecordingScorer {
  readonly #recording: LabelledRecording;
  readonly #runs = new Map<string, DeviceRun>();

  constructor(recording: LabelledRecording) {
    this.#recording = recording;
  }

  observe({ judged, alerts }: Outputs): void {
    for (const { frame, ballots } of judged) {
      const run = this.#runs.get(frame.device) ?? { durationS: 0, alerts: [], attacks: [] };
      this.#runs.set(frame.device, run);
      run.durationS = frame.timeS;
      this.#recording.attacks.forEach((labelled, index) => {
        if (placeIn(labelled, frame) !== 0) return;
        const attack = run.attacks[index] ?? {
          cause: labelled.cause,
          fromS: startOf(labelled, frame),
          toS: 0,
          seenBy: new Set(),
        };
        run.attacks[index] = attack;
        attack.toS = frame.timeS;
        for (const { detector, votes } of ballots) if (votes.some(crossed)) attack.seenBy.add(detector);
      });
    }
    for (const line of alerts) this.#runs.get(line.devices[0])?.alerts.push(line);
  }

  result(): RecordingResult {
    const { name, weakLabels } = this.#recording;
    const result: RecordingResult = { name, weakLabels, cleanS: 0, attacks: [], falseAlarms: [] };
    for (const { durationS, alerts, attacks: seen } of this.#runs.values()) {
      const attacks = joinAdjacent(seen.filter((attack) => attack !== undefined));
      for (const attack of attacks) {
        const { first, ...score } = scoreAttack(alerts, attack);
        result.attacks.push({
          ...score,
          cause: attack.cause,
          namedCause: first?.cause ?? null,
          errorAtAlarm: errorOf(first),
          raisedBy: detectorsOf(first),
          seenBy: [...attack.seenBy],
        });
      }
      // Outside weak labels the data is not surely clean.
      if (weakLabels) continue;
      result.cleanS += attacks.reduce((restS, { fromS, toS }) => restS - (toS - fromS), durationS);
      result.falseAlarms.push(...falseAlarms(alerts, attacks).map((alarm) => alarm.lines[0]));
    }
    return result;
  }
}

export interface Contribution {
  detector: string;
  seen: number;
  raised: number;
  /** Attacks that no other detector saw. */
  alone: number;
  falseAlarms: number;
}

export interface Evaluation {
  attacks: number;
  detected: number;
  medianDelayS: number | null;
  cleanDays: number;
  falseAlarms: number;
  /** The rate, and its one-sided 95% bound. Null with no clean time. */
  falseAlarmsPerDay: { rate: number; upperBound: number } | null;
  contributions: Contribution[];
  recordings: RecordingResult[];
}

/** Recordings with weak labels are listed, and count toward nothing. */
export function summarizeEvaluation(recordings: RecordingResult[], detectors: string[]): Evaluation {
  const scored = recordings.filter((recording) => !recording.weakLabels);
  const attacks = scored.flatMap((recording) => recording.attacks);
  const delaysS = attacks.flatMap(({ delayS }) => delayS ?? []);
  const wrong = scored.flatMap((recording) => recording.falseAlarms);
  const cleanDays = scored.reduce((sum, { cleanS }) => sum + cleanS, 0) / secondsPerDay;
  return {
    attacks: attacks.length,
    detected: delaysS.length,
    medianDelayS: delaysS.length > 0 ? median(delaysS) : null,
    cleanDays,
    falseAlarms: wrong.length,
    falseAlarmsPerDay:
      cleanDays > 0
        ? { rate: wrong.length / cleanDays, upperBound: poissonUpperBound(wrong.length) / cleanDays }
        : null,
    contributions: detectors.map((detector) => ({
      detector,
      seen: attacks.filter(({ seenBy }) => seenBy.includes(detector)).length,
      raised: attacks.filter(({ raisedBy }) => raisedBy.includes(detector)).length,
      alone: attacks.filter(({ seenBy }) => seenBy.length === 1 && seenBy[0] === detector).length,
      falseAlarms: wrong.filter((line) => detectorsOf(line).includes(detector)).length,
    })),
    recordings,
  };
}
