export type Crc = (bytes: Uint8Array, start: number, end: number) => number;

/** A cyclic redundancy check of up to 24 bits that starts at zero and takes the high bit first. */
export function crcOf(width: number, polynomial: number): Crc {
  // The register is kept in the top bits of an integer, so that one loop serves every width.
  const table = Int32Array.from({ length: 256 }, (_, byte) => {
    let register = byte << 24;
    for (let bit = 0; bit < 8; bit++) register = (register << 1) ^ (register < 0 ? polynomial << (32 - width) : 0);
    return register;
  });
  const after = (earlier: Int32Array): Int32Array => earlier.map((entry) => (entry << 8) ^ table[entry >>> 24]);
  // For a byte with one, two and three more behind it, so that four look-ups need not wait for each other.
  const second = after(table);
  const third = after(second);
  const fourth = after(third);
  return (bytes, start, end) => {
    let register = 0;
    let at = start;
    for (; at + 4 <= end; at += 4) {
      register =
        fourth[(register >>> 24) ^ bytes[at]] ^
        third[((register >>> 16) & 255) ^ bytes[at + 1]] ^
        second[((register >>> 8) & 255) ^ bytes[at + 2]] ^
        table[bytes[at + 3]];
    }
    for (; at < end; at++) register = (register << 8) ^ table[(register >>> 24) ^ bytes[at]];
    return register >>> (32 - width);
  };
}
