import { basename } from 'node:path';
import { newInputRecord } from '../../domain/records.ts';
import { EpochAssembler } from '../epochs/assembler.ts';
import type { Reader, ReaderContext } from '../format.ts';
import { hostClockOffset } from '../host-clock.ts';
import { lineReader } from '../lines.ts';
import { GpsdMapping } from './mapping.ts';
import { Report } from './report.ts';

/** gpsd itself serves about six. */
const maxReceivers = 64;

/** gpsd also lists its pulse inputs, its sources of corrections, and AIS receivers. */
function isReceiver(device: Report): boolean {
  const otherPath = /^(\/dev\/pps\d*$|ntrip:|dgpsip:)/.test(device.text('path') ?? '');
  return !otherPath && !/^(PPS|RTCM|AIVDM)/.test(device.text('driver') ?? '');
}

/** A gpsd's receivers. Its only one has the link's name; where there are several, the device file tells them apart. */
class Receivers {
  readonly #context: ReaderContext;
  readonly #mappings = new Map<string, GpsdMapping>();
  #several = false;

  constructor(context: ReaderContext) {
    this.#context = context;
  }

  get all(): GpsdMapping[] {
    return [...this.#mappings.values()];
  }

  take(report: Report, type: string): void {
    const path = report.text('device') ?? '';
    if (type === 'DEVICES') this.#several = (report.list('devices') ?? []).filter(isReceiver).length > 1;
    // A client that watches one device gets no other's reports.
    else if (type === 'WATCH' && path !== '') this.#several = false;
    // gpsd gives a device up when it vanishes, as one on USB does in a restart.
    else if (type === 'DEVICE' && report.text('activated') === null && report.number('activated') === 0)
      this.#mappings.get(report.text('path') ?? '')?.epochs.restart();
    else if (type === 'RAW') this.#context.warn("gpsd's RAW reports are not read; use gpsd://HOST?raw or gpspipe -R");
    else if (type === 'TPV') this.#mappingOf(path)?.tpv(report);
    else if (type === 'SKY') this.#mappingOf(path)?.sky(report);
    else if (type === 'PPS' || type === 'TOFF') this.#takeOffset(report, type, path);
  }

  #mappingOf(path: string): GpsdMapping | undefined {
    if (!this.#mappings.has(path) && this.#mappings.size < maxReceivers) {
      const link = this.#context;
      const device = this.#several || this.#mappings.size > 0 ? `${link.device}/${basename(path)}` : link.device;
      this.#mappings.set(path, new GpsdMapping(new EpochAssembler(link, device)));
    }
    const mapping = this.#mappings.get(path);
    if (mapping === undefined) this.#context.reject('device limit');
    return mapping;
  }

  #takeOffset(report: Report, type: string, path: string): void {
    const difference = (unit: string): number =>
      (report.number(`real_${unit}`) ?? Number.NaN) - (report.number(`clock_${unit}`) ?? Number.NaN);
    const offsetS = difference('sec') + difference('nsec') / 1e9;
    // A pulse on a device of its own belongs to the only receiver.
    const mapping = this.#mappings.get(path) ?? (this.#mappings.size === 1 ? this.all[0] : undefined);
    if (!Number.isFinite(offsetS) || mapping === undefined) return;
    const clockOffset = hostClockOffset(`host (${type})`, offsetS, type === 'PPS');
    this.#context.emit(newInputRecord({ device: mapping.epochs.device, clockOffset }));
  }
}

/** Reads gpsd's JSON reports. Lines of other kinds, such as the NMEA that it can echo, are passed over. */
export function gpsdReader(context: ReaderContext): Reader {
  const receivers = new Receivers(context);
  const mistyped = (): void => context.reject('gpsd field that is no number');
  const lines = lineReader({
    line(text: string, _lineNumber: number, complete: boolean): void {
      // gpspipe can put a time before each line.
      const start = text.indexOf('{');
      if (start < 0) return;
      let report: Report;
      try {
        report = new Report(JSON.parse(text.slice(start)), mistyped);
      } catch {
        context.reject('bad JSON line');
        if (!complete) context.warn('the data is truncated in its last line');
        return;
      }
      const type = report.text('class')?.slice(0, 16) ?? '';
      context.saw(`gpsd ${type}`);
      receivers.take(report, type);
    },
    end(): void {
      for (const { epochs } of receivers.all) epochs.close();
    },
  });
  return {
    ...lines,
    idle(): void {
      for (const { epochs } of receivers.all) epochs.idle();
    },
  };
}
