import { type DeviceKind, type InputRecord, newInputRecord, type Site } from '../domain/records.ts';

interface Stream {
  kind: DeviceKind;
  next: number;
}

/** Numbers the records of one ingest session, and opens each device's stream with its site settings. */
export class Stamper {
  readonly #session: string;
  readonly #siteOf: (device: string) => Site;
  readonly #streams = new Map<string, Stream>();

  /** Records with an empty `session` are never taken for repeats. */
  constructor(session: string, siteOf: (device: string) => Site) {
    this.#session = session;
    this.#siteOf = siteOf;
  }

  get devices(): string[] {
    return [...this.#streams.keys()];
  }

  /** In place. A device keeps the kind of its first record, so that all of them go to one topic. */
  stamp(record: InputRecord): InputRecord {
    let stream = this.#streams.get(record.device);
    if (stream === undefined) {
      stream = { kind: record.kind, next: 0 };
      this.#streams.set(record.device, stream);
      record.site ??= this.#siteOf(record.device);
    }
    record.kind = stream.kind;
    record.session = this.#session;
    record.sequence = stream.next++;
    return record;
  }

  /** The records that close each device's recording. */
  end(): InputRecord[] {
    return this.devices.map((device) => this.stamp(newInputRecord({ device, control: 'end' })));
  }
}
