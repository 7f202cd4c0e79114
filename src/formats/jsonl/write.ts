import { readSchemas } from '../../domain/package-files.ts';
import type { InputRecord } from '../../domain/records.ts';
import type { FieldType } from '../../domain/schema.ts';
import { formatTime } from '../../domain/time.ts';
import { captureVersion } from './capture.ts';

type Json = Record<string, unknown>;
type Trim = (value: Json) => Json;

/** Readers of the lines rely on these being there. */
const alwaysWritten = new Set(['fix', 'signals', 'cn0DbHz', 'pseudorangeM']);
const trims = new Map<string, Trim>();

function trimOf(type: FieldType): ((value: never) => unknown) | undefined {
  if (typeof type === 'string') return trims.get(type);
  if (Array.isArray(type)) return trimOf(type[1]);
  const item = type.type === 'array' ? (trimOf(type.items) as Trim | undefined) : undefined;
  return item && ((values: Json[]) => values.map(item));
}

// Each record type leaves out the fields that are at their default.
for (const named of readSchemas()) {
  if (named.type !== 'record') continue;
  const fields = named.fields.map(({ name, type, default: fallback }) => ({
    name,
    fallback,
    trim: trimOf(type),
    always: alwaysWritten.has(name),
  }));
  trims.set(named.name, (record) => {
    const trimmed: Json = {};
    for (const { name, fallback, trim, always } of fields) {
      const value = record[name];
      if (always || (value !== fallback && !(fallback && (value as unknown[]).length === 0))) {
        trimmed[name] = trim && value !== null ? trim(value as never) : value;
      }
    }
    return trimmed;
  });
}

const trimRecord = trims.get('InputRecord') as Trim;

function jsonOf(record: InputRecord, impliedDevice?: string): Json {
  const { device, gnssTimeMs: _, receivedAtMs: __, epoch, sample, ...rest } = trimRecord(record as unknown as Json);
  return {
    device: device === impliedDevice ? undefined : device,
    gnssTime: formatTime(record.gnssTimeMs) ?? (epoch ? null : undefined),
    receivedAt: formatTime(record.receivedAtMs) ?? undefined,
    ...rest,
    ...(epoch as Json),
    ...(sample as Json),
  };
}

/** One line, without its line end. The device is left out where it is `impliedDevice`, the file's own. */
export function recordToJson(record: InputRecord, impliedDevice?: string): string {
  return JSON.stringify(jsonOf(record, impliedDevice));
}

/** A line that reads back as the very same record. Times are spelt to the microsecond, so a finer one is added. */
export function captureLine(record: InputRecord, first: boolean): string {
  const { gnssTimeMs, receivedAtMs, kind, sample, uptimeS } = record;
  const line = first ? { captureVersion, ...jsonOf(record) } : jsonOf(record);
  if (!Number.isInteger(gnssTimeMs ?? 0)) line.gnssTimeMs = gnssTimeMs;
  if (!Number.isInteger(receivedAtMs ?? 0)) line.receivedAtMs = receivedAtMs;
  if (sample !== null || uptimeS !== null) line.kind = kind;
  return `${JSON.stringify(line)}\n`;
}
