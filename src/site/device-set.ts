// Sets of devices as bits. With names, each satellite would hold a copy of the whole fleet's.
export interface DeviceSet {
  size: number;
  bits: Uint8Array;
}

export const newDeviceSet = (): DeviceSet => ({ size: 0, bits: new Uint8Array(0) });

export const holds = ({ bits }: DeviceSet, number: number): boolean =>
  number >> 3 < bits.length && (bits[number >> 3] & (1 << (number & 7))) !== 0;

export function include(set: DeviceSet, number: number): void {
  if (holds(set, number)) return;
  if (number >> 3 >= set.bits.length) {
    const bits = new Uint8Array(64 + (number >> 3));
    bits.set(set.bits);
    set.bits = bits;
  }
  set.bits[number >> 3] |= 1 << (number & 7);
  set.size++;
}

/** False if it was not there. */
export function exclude(set: DeviceSet, number: number): boolean {
  if (!holds(set, number)) return false;
  set.bits[number >> 3] ^= 1 << (number & 7);
  if (--set.size === 0) set.bits = new Uint8Array(0);
  return true;
}
