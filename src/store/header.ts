import { closeSync, openSync, readSync, writeSync } from 'node:fs';

/**
 * The parts of SQLite's file header that are the same in each of our databases ("Database File Format", section 1.3):
 * the name, page size, file format versions and payload fractions; the schema format; the text encoding.
 */
const fixedParts: [at: number, bytes: Buffer][] = [
  [0, Buffer.concat([Buffer.from('SQLite format 3\0'), Buffer.from('1000020200402020', 'hex')])],
  [44, Buffer.from('00000004', 'hex')],
  [56, Buffer.from('00000001', 'hex')],
];

const isOneBit = (bits: number): boolean => (bits & (bits - 1)) === 0;

/** SQLite reads nothing of a file with one flipped bit there. No connection may be open, since this would end its locks. */
export function mendHeader(file: string): void {
  const descriptor = openSync(file, 'r+');
  try {
    const header = Buffer.alloc(100);
    if (readSync(descriptor, header, 0, header.length, 0) < header.length) return;
    const wrong = fixedParts.flatMap(([at, bytes]) =>
      [...bytes].flatMap((byte, index) => (header[at + index] === byte ? [] : { at: at + index, byte })),
    );
    if (wrong.length === 1 && isOneBit(header[wrong[0].at] ^ wrong[0].byte))
      writeSync(descriptor, Buffer.of(wrong[0].byte), 0, 1, wrong[0].at);
  } finally {
    closeSync(descriptor);
  }
}
