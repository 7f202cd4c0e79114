import { isDeepStrictEqual } from 'node:util';
import { type DeviceKind, type InputRecord, newInputRecord, type Site } from '../domain/records.ts';
import { captured } from '../formats/jsonl/capture.ts';

/** One session, and the next sequence number of each of its devices. */
export interface Numbering {
  session: string;
  next: Map<string, number>;
}

/** Numbers the records of one ingest session, and opens each device's stream with its site settings. */
export class Stamper {
  readonly #numbering: Numbering;
  #siteOf: (device: string) => Site;
  readonly #kinds = new Map<string, DeviceKind>();
  /** The devices whose next record carries their new settings. */
  readonly #changed = new Set<string>();

  /** Records with an empty `session` are never taken for repeats. */
  constructor(session: string, siteOf: (device: string) => Site) {
    this.#numbering = { session, next: new Map() };
    this.#siteOf = siteOf;
  }

  get devices(): string[] {
    return [...this.#kinds.keys()];
  }

  useSites(siteOf: (device: string) => Site): void {
    for (const device of this.#kinds.keys())
      if (!isDeepStrictEqual(siteOf(device), this.#siteOf(device))) this.#changed.add(device);
    this.#siteOf = siteOf;
  }

  /** In place. A device keeps the kind of its first record, so that all of them go to one topic. */
  stamp(record: InputRecord, { session, next }: Numbering = this.#numbering): InputRecord {
    // It is another device's, and a repeat of it does no harm.
    if (record.peer) return record;
    const { device } = record;
    const sequence = next.get(device) ?? 0;
    next.set(device, sequence + 1);
    if (record.site !== null) record.site = this.#withWindows(record.site, device);
    if (sequence === 0 || (this.#changed.size > 0 && this.#changed.delete(device))) {
      record.site ??= this.#siteOf(device);
      if (!this.#kinds.has(device)) this.#kinds.set(device, record.kind);
    }
    record.kind = this.#kinds.get(device) as DeviceKind;
    if (captured.has(record)) return record;
    record.session = session;
    record.sequence = sequence;
    return record;
  }

  /** A record's own settings win over the inventory, but its sender cannot know of the work that is planned there. */
  #withWindows(site: Site, device: string): Site {
    const { maintenance } = this.#siteOf(device);
    return maintenance.length === 0 ? site : { ...site, maintenance };
  }

  /** The records that close each device's recording. */
  end(): InputRecord[] {
    return this.devices.map((device) => this.stamp(newInputRecord({ device, control: 'end' })));
  }
}
