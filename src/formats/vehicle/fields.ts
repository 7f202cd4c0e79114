/** Reads one field of the message at hand; NaN where the log has no such field. */
export type Field = () => number;

export const missing: Field = () => Number.NaN;

/** The fields of one message type, by the names in the log's own schema. */
export interface Fields {
  has(name: string): boolean;
  number(name: string): Field;
}

export function numbers(fields: Fields, names: string): Field[] {
  return names.split(' ').map((name) => fields.number(name));
}

/** A field that has been renamed. */
export function either(fields: Fields, name: string, otherName: string): Field {
  return fields.number(fields.has(name) ? name : otherName);
}

/** Where the payload of the message at hand starts. */
export interface Cursor {
  view: DataView;
  at: number;
}

export function newCursor(): Cursor {
  return { view: new DataView(new ArrayBuffer(0)), at: 0 };
}

export const scalarBytes = { i8: 1, u8: 1, i16: 2, u16: 2, i32: 4, u32: 4, i64: 8, u64: 8, f32: 4, f64: 8 } as const;
export type Scalar = keyof typeof scalarBytes;

/** A little-endian field. */
export function binaryField(cursor: Cursor, type: Scalar, offset: number, divisor = 1): Field {
  const low = (): number => cursor.view.getUint32(cursor.at + offset, true);
  switch (type) {
    case 'i8':
      return () => cursor.view.getInt8(cursor.at + offset) / divisor;
    case 'u8':
      return () => cursor.view.getUint8(cursor.at + offset) / divisor;
    case 'i16':
      return () => cursor.view.getInt16(cursor.at + offset, true) / divisor;
    case 'u16':
      return () => cursor.view.getUint16(cursor.at + offset, true) / divisor;
    case 'i32':
      return () => cursor.view.getInt32(cursor.at + offset, true) / divisor;
    case 'u32':
      return () => low() / divisor;
    case 'i64':
      return () => (cursor.view.getInt32(cursor.at + offset + 4, true) * 2 ** 32 + low()) / divisor;
    case 'u64':
      return () => (cursor.view.getUint32(cursor.at + offset + 4, true) * 2 ** 32 + low()) / divisor;
    case 'f32':
      return () => cursor.view.getFloat32(cursor.at + offset, true) / divisor;
    case 'f64':
      return () => cursor.view.getFloat64(cursor.at + offset, true) / divisor;
  }
}
