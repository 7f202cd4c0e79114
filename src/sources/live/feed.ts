import { setMaxListeners } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { FixwatchError } from '../../domain/errors.ts';
import { type InputRecord, newInputRecord } from '../../domain/records.ts';
import { hasFixOrSignals } from '../../domain/signals.ts';
import { setHostUncertainty } from '../../formats/host-clock.ts';
import { peerForwarder } from '../../site/peer-epochs.ts';
import type { Inventory } from '../../topology/inventory.ts';
import { sortFiles } from '../navigation-files.ts';
import { newReadNotes, type ReadNotes, type ReadOptions } from '../recording.ts';
import { type Numbering, Stamper } from '../stamper.ts';
import { Link } from './link.ts';
import { type Consumer, Outbox } from './outbox.ts';
import type { Outlet } from './outlet.ts';
import { type Companions, replayFile } from './replay.ts';
import { SilenceWatch, tickS } from './silence.ts';
import type { Source } from './source.ts';

export interface FeedOptions {
  session: string;
  inventory: Inventory;
  signal: AbortSignal;
  readOptions?: ReadOptions;
  /** Devices to wait for, beside those of the inventory. */
  expected?: string[];
  /** Other processes feed the same pipeline, as on Kafka. */
  sharesSites?: boolean;
  onReject?(source: string, reason: string, count: number): void;
  /** Connections, warnings and failures, for the operator. */
  onNotice?(source: string, text: string): void;
}

export interface SourceResult {
  source: Source;
  notes: ReadNotes;
  devices: Set<string>;
  /** It could not be read, or ended without GNSS data. The operator has been told. */
  failed: boolean;
}

const maxDeviceNameLength = 256;
const endsInSystemId = /\/\d+$/;

const isSame: (one: Source, other: Source) => boolean = (one, other) =>
  one.label === other.label && isDeepStrictEqual(one, other);

/** A source that is being read. */
interface Reading {
  source: Source;
  stop: AbortController;
  result: Promise<SourceResult>;
}

/**
 * Reads all sources at once, and hands their stamped records to the consumer, one batch at a time. While it is behind,
 * the sources wait.
 */
export class Feed {
  readonly #options: FeedOptions;
  readonly #stop = new AbortController();
  readonly #silence = new SilenceWatch();
  readonly #stamper: Stamper;
  /** For devices that have not appeared. Their kind is a guess, which must not hold for their own records. */
  readonly #absentStamper: Stamper;
  readonly #sourceCounts = new Map<string, number>();
  /** The devices that have a receiver's own feed, and not offsets alone. */
  readonly #received = new Set<string>();
  /** The names of sources that are waited for as devices, until they have sent anything. */
  readonly #awaited = new Set<string>();
  readonly #outbox: Outbox;
  readonly #readings = new Set<Reading>();
  #inventory: Inventory;
  #sources: Source[];
  #companions: Companions | null = null;
  /** Files that are read at full speed take turns, so that only one is in memory. */
  #turn: Promise<unknown> = Promise.resolve();
  #failure: { error: unknown } | null = null;

  constructor(sources: Source[], options: FeedOptions, consume: Consumer) {
    this.#options = options;
    this.#inventory = options.inventory;
    this.#sources = sources;
    this.#stamper = new Stamper(options.session, options.inventory.siteOf);
    this.#absentStamper = new Stamper(`${options.session}-absent`, options.inventory.siteOf);
    this.#outbox = new Outbox(consume, (error) => this.#fail(error));
    setMaxListeners(0, this.#stop.signal);
  }

  /** Resolves when all sources have ended or the signal aborts, and rejects with what the consumer throws. */
  async run(): Promise<SourceResult[]> {
    const { signal, readOptions, expected = [] } = this.#options;
    const files = this.#sources.filter(({ scheme, path }) => scheme === 'file' && path !== '-').map(({ path }) => path);
    const { recordings, navigation } = await sortFiles(files, readOptions);
    const served = this.#sources.filter(({ path }) => !files.includes(path) || recordings.includes(path));
    if (served.length === 0) throw new FixwatchError('bad-argument', 'only navigation data; add a recording');
    this.#companions = {
      navigation,
      inventory: this.#inventory,
      files: served.filter(({ scheme }) => scheme === 'file'),
    };
    this.#expect(served, [...this.#inventory.devices, ...expected]);

    const stop = (): void => this.#stop.abort();
    signal.addEventListener('abort', stop);
    if (signal.aborted) stop();
    const ticker = setInterval(() => this.#timeOut(), 1000 * tickS);
    for (const source of served) this.#start(source);
    const results: SourceResult[] = [];
    // This also visits those that an update adds meanwhile.
    for (const { result } of this.#readings) results.push(await result);
    stop();
    clearInterval(ticker);
    signal.removeEventListener('abort', stop);
    await this.#outbox.drained();
    if (this.#failure !== null) throw this.#failure.error;
    return results;
  }

  /** Takes new settings, or throws and changes nothing. Sources that have not changed are read on without a break. */
  update(sources: Source[] | null, inventory: Inventory): { started: number; stopped: number } {
    const before = this.#sources;
    const after = sources ?? before;
    const missingFrom = (all: Source[]) => (source: Source) => !all.some((other) => isSame(source, other));
    const [added, removed] = [after.filter(missingFrom(before)), before.filter(missingFrom(after))];
    const recording = added.find(({ scheme }) => scheme === 'file' || scheme === 'stdin');
    if (recording)
      throw new FixwatchError(
        'bad-config',
        `${recording.label}: only a live source can be added; check its URL, or restart`,
      );
    const listed = new Set(this.#inventory.devices);
    this.#inventory = inventory;
    this.#sources = after;
    for (const device of listed)
      if (!this.#sourceCounts.get(device) && !this.#isExpected(device)) this.#silence.forget(device);
    for (const stamper of [this.#stamper, this.#absentStamper]) stamper.useSites(inventory.siteOf);
    if (this.#companions !== null) {
      this.#expect(
        after,
        inventory.devices.filter((device) => !listed.has(device)),
      );
      const ending = [...this.#readings].filter(({ source }) => removed.some((other) => isSame(source, other)));
      for (const { stop } of ending) stop.abort();
      // A new source may need the port of an old one.
      const freed = Promise.all(ending.map(({ result }) => result));
      for (const source of added) this.#start(source, freed);
    }
    return { started: added.length, stopped: removed.length };
  }

  #expect(sources: Source[], devices: string[]): void {
    const named = sources.map(({ device }) => device);
    // The inventory names these for their epochs' sake, and another process reads them.
    const elsewhere = new Set(named.flatMap(this.#inventory.peersOf).filter((peer) => !named.includes(peer)));
    const expected = devices.filter((device) => !(this.#options.sharesSites && elsewhere.has(device)));
    for (const device of sources.some(({ scheme }) => scheme !== 'file') ? expected : [])
      this.#silence.expect(device, sources.find((source) => source.device === device.split('/')[0])?.silenceS ?? null);

    for (const { scheme, device } of sources) {
      const shared = sources.filter((other) => other.device === device).length > 1;
      if (shared && scheme !== 'tail' && scheme !== 'file') this.#received.add(device);
    }
  }

  #start(source: Source, after: Promise<unknown> = Promise.resolve()): void {
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    setMaxListeners(0, stop.signal);
    this.#stop.signal.addEventListener('abort', abort, { signal: stop.signal });
    if (this.#stop.signal.aborted) abort();
    this.#await(source, stop.signal);
    const inTurn = source.scheme === 'file' && !Number.isFinite(source.speed);
    const result = (inTurn ? this.#turn : after).then(() => this.#read(source, stop.signal));
    if (inTurn) this.#turn = result;
    this.#readings.add({ source, stop, result });
  }

  /** A fixed receiver that is dead from the start is silent too. Vehicles come and go. */
  #await({ scheme, device, named, silenceS }: Source, stopped: AbortSignal): void {
    if (scheme === 'file' || !named || !this.#inventory.siteOf(device).fixed || this.#silence.has(device)) return;
    this.#awaited.add(device);
    this.#silence.expect(device, silenceS);
    stopped.addEventListener('abort', () => this.#awaited.delete(device) && this.#silence.forget(device));
  }

  #fail(error: unknown): void {
    this.#failure ??= { error };
    this.#stop.abort();
  }

  #timeOut(): void {
    // While the sources are held back, their silence is ours.
    if (this.#outbox.full) return;
    for (const record of this.#silence.tick()) {
      const stamper = this.#sourceCounts.has(record.device) ? this.#stamper : this.#absentStamper;
      if (endsInSystemId.test(record.device)) record.kind = 'vehicle';
      this.#outbox.add(stamper.stamp(record));
    }
  }

  async #read(source: Source, signal: AbortSignal): Promise<SourceResult> {
    const companions = this.#companions as Companions;
    const { onNotice, onReject, readOptions = {} } = this.#options;
    const devices = new Set<string>();
    const forward = peerForwarder((device) => this.#inventory.antennaOf(device));
    // Another file gets them in its own turn.
    const peersOf = (device: string): string[] =>
      this.#inventory.peersOf(device).filter((peer) => source.scheme !== 'file' || devices.has(peer));
    let hasData = false;
    let numbering: Numbering | undefined;
    const outlet: Outlet = {
      signal,
      readOptions,
      notes: newReadNotes(),
      session: null,
      room: (most) => this.#outbox.room(most),
      notice: (text) => onNotice?.(source.label, text),
      reject: (reason, count = 1) => onReject?.(source.label, reason, count),
      emit: (record) => {
        if (record.peer) return this.#outbox.add(record);
        if (!devices.has(record.device) && !this.#admit(record, source, devices, outlet)) return;
        hasData ||= hasFixOrSignals(record.epoch) || record.clockOffset !== null;
        if (record.clockOffset !== null && source.uncertaintyS !== null)
          setHostUncertainty(record.clockOffset, source.uncertaintyS);
        this.#leaveEpochsToReceiver(record);
        if (source.scheme === 'file') this.#silence.forget(record.device);
        else this.#silence.hear(record, source.silenceS);
        if (outlet.session !== null) numbering ??= { session: outlet.session, next: new Map() };
        this.#outbox.add(this.#stamper.stamp(record, numbering));
        for (const copy of forward(record, peersOf(record.device))) this.#outbox.add(copy);
      },
    };
    let problem: string | null = null;
    try {
      await (source.scheme === 'file' ? replayFile(source, companions, outlet) : new Link(source, outlet).run());
      if (!hasData && !outlet.signal.aborted)
        problem =
          outlet.notes.format === null ? 'no data of a known format' : 'no GNSS data: neither fixes nor signals';
    } catch (error) {
      if (error instanceof FixwatchError) problem = error.message;
      else this.#fail(error);
    }
    if (problem !== null) outlet.notice(problem);
    if (!this.#stop.signal.aborted) for (const device of devices) this.#leave(device, numbering, signal.aborted);
    return { source, notes: outlet.notes, devices, failed: problem !== null };
  }

  #leaveEpochsToReceiver(record: InputRecord): void {
    if (hasFixOrSignals(record.epoch)) this.#received.add(record.device);
    else if (record.clockOffset !== null && !record.epoch?.fixLost && this.#received.has(record.device))
      Object.assign(record, { epoch: null, uptimeS: null, gnssTimeMs: null });
  }

  #admit({ device }: InputRecord, { device: name, maxDevices }: Source, devices: Set<string>, outlet: Outlet): boolean {
    if (devices.size >= maxDevices || device.length > maxDeviceNameLength) {
      const warning = `a source may have ${maxDevices} devices, with names of ${maxDeviceNameLength} characters; others are skipped`;
      if (!outlet.notes.warnings.has(warning)) outlet.notice(`warning: ${warning}`);
      outlet.notes.warnings.add(warning);
      outlet.reject('device limit');
      return false;
    }
    // A source with several devices gives them other names than its own.
    if (this.#awaited.delete(name) && device !== name) this.#silence.forget(name);
    devices.add(device);
    this.#sourceCounts.set(device, (this.#sourceCounts.get(device) ?? 0) + 1);
    return true;
  }

  /** A device's recording ends with the last of its sources. */
  #leave(device: string, numbering: Numbering | undefined, removed: boolean): void {
    const left = (this.#sourceCounts.get(device) as number) - 1;
    this.#sourceCounts.set(device, left);
    if (left > 0 || (removed && this.#isExpected(device))) return;
    this.#silence.forget(device);
    this.#outbox.add(this.#stamper.stamp(newInputRecord({ device, control: 'end' }), numbering));
  }

  #isExpected(device: string): boolean {
    const names = [device, device.split('/')[0]];
    return this.#inventory.devices.includes(device) || this.#sources.some((source) => names.includes(source.device));
  }
}
