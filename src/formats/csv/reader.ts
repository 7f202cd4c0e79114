import { FixwatchError } from '../../domain/errors.ts';
import { type InputRecord, newEpoch, newInputRecord, type Signal } from '../../domain/records.ts';
import { defaultMaxDevices, maxSignalsPerEpoch, type Reader, type ReaderContext, tooManyDevices } from '../format.ts';
import { gpsWeekTimeMs, known } from '../vehicle/values.ts';
import { Columns } from './columns.ts';
import { HeldFixes } from './held-fixes.ts';
import { ownLayout, type Quantity } from './quantities.ts';
import { clockOffsetPart, epochPart, samplePart, signalPart } from './row-parts.ts';
import { type RowHandler, rowReader } from './rows.ts';
import { findTable, type Table } from './table.ts';

const clocks: Quantity[] = ['uptime_s', 'gnss_time', 'gps_tow_s', 'received_at'];
const receiverData: Quantity[] = ['satellite', 'clock_bias_s', 'reference_offset_s'];

function hasAny(columns: Columns, names: Quantity[]): boolean {
  return names.some((name) => columns.has(name));
}

function isUsable(columns: Columns): boolean {
  const hasPosition = columns.has('latitude_deg') && columns.has('longitude_deg');
  return hasAny(columns, clocks) && (hasPosition || hasAny(columns, receiverData));
}

function recordPart(context: ReaderContext, columns: Columns): () => InputRecord {
  const [uptime, week, timeOfWeek] = columns.numbers('uptime_s', 'gps_week', 'gps_tow_s');
  const [gnssTime, receivedAt] = [columns.timeMs('gnss_time'), columns.timeMs('received_at')];
  const [epoch, sample, clockOffset] = [epochPart(columns), samplePart(columns), clockOffsetPart(columns)];
  const name = columns.text('device');
  const kind = columns.has('uptime_s') && !hasAny(columns, receiverData) ? 'vehicle' : 'receiver';
  return () => {
    const record = newInputRecord({
      device: name() === '' ? context.device : `${context.device}/${name().slice(0, 64)}`,
      kind,
      uptimeS: known(uptime()),
      gnssTimeMs: known(gnssTime()) ?? gpsWeekTimeMs(week(), timeOfWeek()),
      receivedAtMs: known(receivedAt()),
      epoch: epoch(),
      sample: sample(),
      clockOffset: clockOffset(),
    });
    if ((record.uptimeS ?? record.gnssTimeMs ?? record.receivedAtMs) === null) columns.problem ??= 'it has no time';
    return record;
  };
}

function sameInstant(one: InputRecord, other: InputRecord): boolean {
  if (one.gnssTimeMs !== null) return one.gnssTimeMs === other.gnssTimeMs;
  return one.uptimeS === other.uptimeS && one.receivedAtMs === other.receivedAtMs;
}

interface Device {
  heldFixes: HeldFixes;
  /** The epoch whose signals, one per row, are being gathered. */
  gathering: InputRecord | null;
}

function recordRows(context: ReaderContext, table: Table, columns: Columns): RowHandler {
  const [recordNow, signalNow] = [recordPart(context, columns), signalPart(columns)];
  const devices = new Map<string, Device>();
  let firstProblem: string | null = null;

  function deviceOf(name: string): Device {
    const device = devices.get(name) ?? { heldFixes: new HeldFixes(), gathering: null };
    if (devices.set(name, device).size <= defaultMaxDevices) return device;
    throw tooManyDevices(defaultMaxDevices);
  }

  function take(record: InputRecord, signal: Signal | null): void {
    const device = deviceOf(record.device);
    const open = device.gathering;
    if (open?.epoch && signal !== null && sameInstant(open, record)) {
      open.epoch.fix ??= record.epoch?.fix ?? null;
      if (open.epoch.signals.length < maxSignalsPerEpoch) open.epoch.signals.push(signal);
      else context.reject('too many signals in an epoch');
      return;
    }
    if (open !== null) context.emit(open);
    device.gathering = signal === null ? null : record;
    if (signal !== null) {
      record.epoch ??= newEpoch();
      record.epoch.signals.push(signal);
      return;
    }
    if (device.heldFixes.isRepeat(record)) record.epoch = null;
    // A comparison of clocks shows that the receiver gave the time, which makes it an epoch.
    if (record.clockOffset !== null) record.epoch ??= newEpoch();
    if (record.epoch !== null || record.sample !== null) context.emit(record);
  }

  return {
    row(cells: string[], lineNumber: number, complete: boolean): void {
      const width = table.columns.length;
      const surplus = cells.length > width && cells.slice(width).some((cell) => cell.trim() !== '');
      const cut = !complete && cells.length < width;
      columns.cells = cells;
      columns.problem = surplus ? `it has ${cells.length} cells, and the header ${width}` : null;
      const [record, signal] = [recordNow(), signalNow()];
      if (!cut && columns.problem === null) {
        take(record, signal);
        return;
      }
      context.reject('bad CSV row');
      if (cut) context.warn('the file is truncated in its last row');
      else if (firstProblem === null) {
        firstProblem = `line ${lineNumber} was skipped: ${columns.problem}`;
        context.warn(firstProblem);
      }
    },
    end(): void {
      if (devices.size === 0 && firstProblem !== null)
        throw new FixwatchError('bad-input', `no row can be read; ${firstProblem}`);
      for (const { gathering } of devices.values()) if (gathering !== null) context.emit(gathering);
    },
  };
}

async function columnsOf(context: ReaderContext, table: Table): Promise<Columns> {
  const own = context.mapping === null ? new Columns(table, ownLayout) : null;
  if (own !== null && isUsable(own)) {
    const unused = own.unused().slice(0, 20);
    if (unused.length > 0) context.warn(`these columns are not read: ${unused.join(', ')} (see docs/csv.md)`);
    return own;
  }
  const { loadMapping, recognizeMapping } = await import('./mapping.ts');
  const mapping = context.mapping === null ? recognizeMapping(table) : loadMapping(context.mapping, table);
  const columns = new Columns(table, mapping ?? ownLayout);
  if (isUsable(columns)) return columns;
  const lack = hasAny(columns, clocks)
    ? 'GNSS data, such as latitude_deg and longitude_deg'
    : 'the time, such as uptime_s';
  throw new FixwatchError(
    'bad-input',
    `no column holds ${lack}, among ${table.columns.slice(0, 12).join(', ')}${table.columns.length > 12 ? ', ...' : ''}; ` +
      'name the columns with --mapping FILE.yaml (see docs/csv.md)',
  );
}

export async function csvReader(context: ReaderContext, head: Buffer): Promise<Reader> {
  const table = findTable(head.toString());
  if (table === null) throw new FixwatchError('bad-input', 'no CSV header was found in the first lines');
  return rowReader(table, recordRows(context, table, await columnsOf(context, table)));
}
