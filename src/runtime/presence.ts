import type { Entry } from '../avro/entries.ts';
import { type InputRecord, newInputRecord } from '../domain/records.ts';
import type { FramingState } from '../features/framing.ts';
import type { StatefulStage } from '../store/saved-state.ts';
import { isAlarmed } from './open-alerts.ts';

export interface PresenceRules {
  /** Null where the sources are in this process, and report silence themselves. */
  silentS: number | null;
  retireS: number;
}

interface Seen {
  /** The offset after its last record, or 0. A time-out names it, and is void if another record came first. */
  heardTo: number;
  /** False once it has ended or been reported silent. */
  sending: boolean;
  quietS: number;
}

/** Marks the records that workers write into the input: `silence`, and `end` for a device to be retired. */
const timeOutSession = 'fixwatch-time-out';
/** Until two epochs have shown a feed's rate, it may be one of the slowest. */
const slowestIntervalS = 30;

export function timeOutRecord(device: string, control: 'silence' | 'end', heardTo: number): InputRecord {
  return newInputRecord({ device, session: timeOutSession, sequence: heardTo, control, receivedAtMs: Date.now() });
}

/** Ingest goes on reporting the silence of a retired device. Only that of one which never came opens its stream. */
function isOfRetired({ control, sequence }: InputRecord, known: boolean): boolean {
  return control === 'silence' && sequence > 0 && !known;
}

/** Times out the devices that have been away too long, and those whose ingest has stopped and cannot report silence. */
export class Presence implements StatefulStage {
  readonly name = 'presence';
  readonly fingerprint = '1';
  readonly states = new Map<string, Seen>();
  readonly #stages: StatefulStage[];
  readonly #framing: Map<string, unknown>;
  /** The time-outs that are already on their way. */
  readonly #asked = new Map<string, string>();

  /** The first stage is that of framing. */
  constructor(stages: StatefulStage[]) {
    this.#stages = stages;
    this.#framing = stages[0].states;
  }

  expect(device: string): Seen {
    const seen = this.states.get(device) ?? { heardTo: 0, sending: false, quietS: 0 };
    this.states.set(device, seen);
    return seen;
  }

  /** Gives the entries that count, and a null record where a device's time has run out. */
  *admit(entries: Entry<InputRecord>[]): Generator<Entry<InputRecord | null>> {
    for (const entry of entries) {
      const { key, offset, record } = entry;
      const known = this.states.get(key);
      if (record.peer || record.contradiction) {
        if (known !== undefined) yield entry;
        continue;
      }
      const timeOut = record.session === timeOutSession;
      if (isOfRetired(record, known !== undefined) || (timeOut && known?.heardTo !== record.sequence)) continue;
      if (timeOut && record.control === 'end') {
        this.#asked.delete(key);
        yield { ...entry, record: null };
        continue;
      }
      if (timeOut) record.session = '';
      const seen = known ?? this.expect(key);
      if (record.control === 'silence') seen.sending = false;
      else if (record.control !== 'accept' && record.control !== 'maintenance') {
        seen.heardTo = offset + 1;
        seen.sending = record.control !== 'end';
        seen.quietS = 0;
      }
      yield entry;
    }
  }

  /** Time is counted while running, since the host's clock may follow a spoofed receiver. The records go to `admit`. */
  timeOuts(elapsedS: number, rules: PresenceRules): InputRecord[] {
    const due: InputRecord[] = [];
    for (const [device, seen] of this.states) {
      seen.quietS += elapsedS;
      const gone = seen.quietS > rules.retireS && !(seen.sending && rules.silentS !== null);
      // Time alone ends no alarm.
      const control = gone && !isAlarmed(this.#stages, device) ? 'end' : 'silence';
      const overMs = this.#windowOverMs(device, seen, rules);
      if (control === 'silence' && overMs === null && !this.#isSilent(device, seen, rules)) continue;
      const asking = `${control} ${seen.heardTo} ${overMs}`;
      if (this.#asked.get(device) === asking) continue;
      this.#asked.set(device, asking);
      due.push(timeOutRecord(device, control, seen.heardTo));
    }
    return due;
  }

  /** The end of a maintenance window that no record has closed, as when the work has left ingest switched off. */
  #windowOverMs(device: string, { quietS }: Seen, { silentS }: PresenceRules): number | null {
    if (silentS === null || quietS <= silentS) return null;
    const framing = this.#framing.get(device) as FramingState | undefined;
    const toMs = framing?.timeline.monotonicS === null ? undefined : framing?.schedule?.current?.toMs;
    return toMs !== undefined && Date.now() >= toMs ? toMs : null;
  }

  #isSilent(device: string, { sending, quietS }: Seen, { silentS }: PresenceRules): boolean {
    if (!sending || silentS === null || quietS <= silentS) return false;
    const timeline = (this.#framing.get(device) as FramingState | undefined)?.timeline;
    return quietS > 3 * (timeline?.epochs ? timeline.intervalS : slowestIntervalS);
  }
}
