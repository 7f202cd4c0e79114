import type { Reader, ReaderContext } from '../format.ts';
import { binaryField, type Cursor, missing, newCursor, type Scalar, scalarBytes } from '../vehicle/fields.ts';
import { messageReader } from '../vehicle/message-stream.ts';
import { flightLog, type LogFields } from './messages.ts';

// The format characters of ArduPilot's AP_Logger/LogStructure.h: numbers with their divisor, and the rest by size.
const numberTypes: Record<string, [Scalar, number?]> = {
  b: ['i8'],
  B: ['u8'],
  M: ['u8'],
  h: ['i16'],
  H: ['u16'],
  i: ['i32'],
  I: ['u32'],
  q: ['i64'],
  Q: ['u64'],
  f: ['f32'],
  d: ['f64'],
  c: ['i16', 100],
  C: ['u16', 100],
  e: ['i32', 100],
  E: ['u32', 100],
  L: ['i32', 1e7],
};
const otherBytes: Record<string, number> = { g: 2, n: 4, N: 16, Z: 64, a: 64 };

const headerBytes = 3;
const formatType = 0x80;
const formatBytes = 89;

function textAt({ view, at }: Cursor, offset: number, length: number): string {
  return Buffer.from(view.buffer, view.byteOffset + at + offset, length)
    .toString('latin1')
    .split('\0', 1)[0];
}

function sizeOf(types: string): number {
  return [...types].reduce((sum, type) => sum + (otherBytes[type] ?? scalarBytes[numberTypes[type]?.[0]]), 0);
}

function fieldsOf(cursor: Cursor, types: string, labels: string[]): LogFields {
  const locate = (name: string): [string, number] => {
    const index = labels.indexOf(name);
    return [types[index] ?? '', sizeOf(types.slice(0, index))];
  };
  return {
    has: (name) => labels.includes(name),
    number(name) {
      const [type, offset] = locate(name);
      return type in numberTypes ? binaryField(cursor, numberTypes[type][0], offset, numberTypes[type][1]) : missing;
    },
    text(name) {
      const [type, offset] = locate(name);
      return () => (type in otherBytes ? textAt(cursor, offset, otherBytes[type]) : '');
    },
  };
}

function startsMessage(bytes: Buffer, at: number): boolean {
  return bytes[at] === 0xa3 && bytes[at + 1] === 0x95;
}

export function binaryLogReader(context: ReaderContext): Reader {
  const cursor = newCursor();
  const log = flightLog(context);
  const lengths = new Uint8Array(256);
  const readers: ((() => void) | null)[] = new Array(256).fill(null);
  let inStep = true;

  function define(): void {
    const [type, length] = [cursor.view.getUint8(cursor.at), cursor.view.getUint8(cursor.at + 1)];
    if (type === formatType || length < headerBytes) return;
    const types = textAt(cursor, 6, 16);
    const fields = fieldsOf(cursor, types, textAt(cursor, 22, 64).split(','));
    lengths[type] = length;
    readers[type] = headerBytes + sizeOf(types) <= length ? log.bind(textAt(cursor, 2, 4), fields) : null;
  }
  lengths[formatType] = formatBytes;
  readers[formatType] = define;

  function skip(): number {
    if (inStep) context.reject('corrupt DataFlash message');
    inStep = false;
    return 1;
  }

  /** There is no checksum. A message that the logger left unfinished shows by the next one starting inside it. */
  function isOverrun(bytes: Buffer, at: number, end: number): boolean {
    if (end === bytes.length || startsMessage(bytes, end)) return false;
    for (let inner = at + headerBytes; inner < end; inner++) if (startsMessage(bytes, inner)) return true;
    return false;
  }

  function take(bytes: Buffer, at: number, last: boolean): number {
    if (bytes[at] !== 0xa3) return skip();
    if (at + headerBytes > bytes.length) return 0;
    const type = bytes[at + 2];
    const end = at + lengths[type];
    if (end === at || !startsMessage(bytes, at)) return skip();
    if (end + (last ? 0 : 2) > bytes.length) return 0;
    if (isOverrun(bytes, at, end)) return skip();
    inStep = true;
    cursor.at = at + headerBytes;
    readers[type]?.();
    return end - at;
  }

  return messageReader(cursor, { take, end: log.end });
}
