export type Crc = (bytes: Uint8Array, start: number, end: number) => number;

/** A cyclic redundancy check of up to 24 bits that starts at zero and takes the high bit first. */
export function crcOf(width: number, polynomial: number): Crc {
  // The register is kept in the top bits of an integer, so that one loop serves every width.
  const table = Int32Array.from({ length: 256 }, (_, byte) => {
    let register = byte << 24;
    for (let bit = 0; bit < 8; bit++) register = (register << 1) ^ (register < 0 ? polynomial << (32 - width) : 0);
    return register;
  });
  return (bytes, start, end) => {
    let register = 0;
    for (let at = start; at < end; at++) register = (register << 8) ^ table[(register >>> 24) ^ bytes[at]];
    return register >>> (32 - width);
  };
}
