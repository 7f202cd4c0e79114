import type { Entry } from '../../avro/entries.ts';
import { type InputRecord, newInputRecord } from '../../domain/records.ts';
import type { FramingState } from '../../features/framing.ts';
import type { InputTopic } from '../../kafka/topics.ts';
import type { StatefulStage } from '../../store/saved-state.ts';
import { mournsRetired } from '../fleet-stages.ts';
import type { Out } from '../task.ts';

export interface PresenceRules {
  silentS: number;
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

/** Notices devices whose ingest has stopped altogether, and so cannot report their silence itself. */
export class Presence implements StatefulStage {
  readonly name = 'presence';
  readonly fingerprint = '1';
  readonly states = new Map<string, Seen>();
  /** The time-outs that are already on their way. */
  readonly #asked = new Map<string, string>();

  /** Passes each run of records to `process`, and between them each device whose time has run out to `retire`. */
  sort(
    entries: Entry<InputRecord>[],
    process: (records: InputRecord[]) => void,
    retire: (device: string) => void,
  ): void {
    let run: InputRecord[] = [];
    for (const { key, offset, record } of entries as (Entry<InputRecord> & { record: InputRecord })[]) {
      const known = this.states.get(key);
      const timeOut = record.session === timeOutSession;
      if (mournsRetired(record, known !== undefined) || (timeOut && known?.heardTo !== record.sequence)) continue;
      if (timeOut && record.control === 'end') {
        process(run);
        run = [];
        retire(key);
        this.#asked.delete(key);
        continue;
      }
      if (timeOut) record.session = '';
      const seen = known ?? { heardTo: 0, sending: false, quietS: 0 };
      if (known === undefined) this.states.set(key, seen);
      if (record.control === 'silence') seen.sending = false;
      else if (record.control !== 'accept') {
        seen.heardTo = offset + 1;
        seen.sending = record.control !== 'end';
        seen.quietS = 0;
      }
      run.push(record);
    }
    process(run);
  }

  tick(elapsedS: number, topic: InputTopic, framing: Map<string, unknown>, rules: PresenceRules, out: Out): void {
    for (const [device, seen] of this.states) {
      seen.quietS += elapsedS;
      if (seen.quietS <= (seen.sending ? rules.silentS : rules.retireS)) continue;
      const timeline = (framing.get(device) as FramingState | undefined)?.timeline;
      if (seen.sending && seen.quietS <= 3 * (timeline?.epochs ? timeline.intervalS : slowestIntervalS)) continue;
      const control = seen.sending ? 'silence' : 'end';
      if (this.#asked.get(device) === control + seen.heardTo) continue;
      this.#asked.set(device, control + seen.heardTo);
      out.emit(topic, device, timeOutRecord(device, control, seen.heardTo));
    }
  }
}
