import { FixwatchError, messageOf } from '../../domain/errors.ts';
import { readSchemas } from '../../domain/package-files.ts';
import { plannedWorkProblem } from '../../domain/planned-work.ts';
import { constructors, type InputRecord, type Signal } from '../../domain/records.ts';
import type { FieldType } from '../../domain/schema.ts';
import { parseTime } from '../../domain/time.ts';
import { maxSignalsPerEpoch, type Reader, type ReaderContext } from '../format.ts';
import { lineReader } from '../lines.ts';
import { captured, opensCapture } from './capture.ts';

type Json = Record<string, unknown>;
type Convert = (value: unknown, name: string) => unknown;

function checking(expected: string, holds: (value: unknown) => boolean): Convert {
  return (value, name) => {
    if (!holds(value)) throw new FixwatchError('bad-input', `"${name}" must be ${expected}`);
    return value;
  };
}

const anObject = checking('an object', (value) => typeof value === 'object' && value !== null && !Array.isArray(value));
const aList = checking('a list', Array.isArray);
const converters = new Map<string, Convert>([
  ['double', checking('a number', Number.isFinite)],
  ['int', checking('a whole number', (value) => value === ((value as number) | 0))],
  ['long', checking('a whole number', Number.isSafeInteger)],
  ['string', checking('text', (value) => typeof value === 'string')],
  ['boolean', checking('true or false', (value) => typeof value === 'boolean')],
]);
const fieldNames = new Map<string, string[]>();

function converterOf(type: FieldType): Convert {
  if (typeof type === 'string') return converters.get(type) as Convert;
  if (Array.isArray(type)) return converterOf(type[1]);
  const item = converterOf(type.type === 'array' ? type.items : type.values);
  if (type.type === 'array') return (value, name) => (aList(value, name) as unknown[]).map((each) => item(each, name));
  return (value, name) =>
    Object.fromEntries(Object.entries(anObject(value, name) as Json).map(([key, each]) => [key, item(each, name)]));
}

// Each record type checks its fields against the schema and fills in the defaults.
for (const named of readSchemas()) {
  if (named.type === 'enum') {
    converters.set(
      named.name,
      checking(`one of ${named.symbols.join(', ')}`, (value) => named.symbols.includes(value as string)),
    );
    continue;
  }
  const fields = named.fields.map((field) => ({
    name: field.name,
    convert: converterOf(field.type),
    required: !('default' in field),
  }));
  const construct = constructors[named.name] as (given: unknown) => Json;
  fieldNames.set(
    named.name,
    fields.map(({ name }) => name),
  );
  converters.set(named.name, (value, at) => {
    const record = construct(anObject(value, at));
    for (const { name, convert, required } of fields) {
      if (required || record[name] !== null) record[name] = convert(record[name], name);
    }
    return record;
  });
}

const convertRecord = converters.get('InputRecord') as Convert;
const epochFields = fieldNames.get('Epoch') as string[];
const sampleFields = fieldNames.get('Sample') as string[];

function timeOf(line: Json, name: string): number | null {
  const text = line[name] ?? null;
  if (text === null) return null;
  const timeMs = typeof text === 'string' ? parseTime(text) : Number.NaN;
  if (Number.isNaN(timeMs))
    throw new FixwatchError('bad-input', `"${name}" must be a time such as 2026-01-31T12:00:00Z`);
  const exactMs = line[`${name}Ms`];
  return typeof exactMs === 'number' && Math.abs(exactMs - timeMs) < 0.002 ? exactMs : timeMs;
}

/** A satellite or code that is spelt otherwise would be passed over by every detector. */
function checkSignals(signals: Signal[]): void {
  if (signals.length > maxSignalsPerEpoch)
    throw new FixwatchError('limit-exceeded', `"signals" has more than ${maxSignalsPerEpoch} entries`);
  if (!signals.every(({ satellite, code }) => /^[GRECJIS]\d\d$/.test(satellite) && /^\d[A-Z]?$/.test(code)))
    throw new FixwatchError('bad-input', '"satellite" and "code" must be written as in RINEX 3, such as G07 and 1C');
}

/** Throws a FixwatchError that names the field, for a value that is not a record. */
export function recordFromJson(value: unknown, impliedDevice: string): InputRecord {
  const line = anObject(value, 'the line') as Json;
  const hasSample = sampleFields.some((name) => (line[name] ?? null) !== null);
  // Beside other sensors, a null fix only says that there is no new one.
  const hasEpoch = epochFields.some((name) => (hasSample ? (line[name] ?? null) !== null : name in line));
  const flying = hasSample || (typeof line.uptimeS === 'number' && !('signals' in line));
  const record = convertRecord(
    {
      ...line,
      device: line.device ?? impliedDevice,
      kind: line.kind ?? (flying ? 'vehicle' : 'receiver'),
      gnssTimeMs: timeOf(line, 'gnssTime'),
      receivedAtMs: timeOf(line, 'receivedAt'),
      epoch: hasEpoch ? line : null,
      sample: hasSample ? line : null,
    },
    'the line',
  ) as InputRecord;
  if (record.epoch !== null) checkSignals(record.epoch.signals);
  const fix = record.epoch?.fix;
  if (fix && Math.abs(fix.latitudeDeg) > 90)
    throw new FixwatchError('bad-input', '"latitudeDeg" must be from -90 to 90');
  const problem = plannedWorkProblem(record);
  if (problem !== null) throw new FixwatchError('bad-input', problem);
  return record;
}

export function jsonlReader(context: ReaderContext): Reader {
  let explained = false;
  let isCapture = false;
  return lineReader({
    line(text: string, lineNumber: number, complete: boolean): void {
      if (text.trim() === '') return;
      let record: InputRecord;
      try {
        const line = JSON.parse(text);
        isCapture = opensCapture(line) || isCapture;
        record = recordFromJson(line, context.device);
      } catch (error) {
        if (error instanceof FixwatchError && error.code === 'bad-state') throw error;
        context.reject('bad JSON line');
        if (!complete && error instanceof SyntaxError) context.warn('the file is truncated in its last line');
        else if (!explained) context.warn(`line ${lineNumber} was skipped: ${messageOf(error)}`);
        explained = true;
        return;
      }
      if (isCapture && context.arrival === null) captured.add(record);
      context.emit(record);
    },
  });
}
