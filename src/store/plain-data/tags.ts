// Plain data as a tag for each value, followed by Avro's primitive types. V8's own format names every key of every
// object, and reads objects back in shapes that the code has not met, so it is twice as large and far slower to restore.

export const tags = {
  undefined: 0,
  null: 1,
  false: 2,
  true: 3,
  int: 4,
  float: 5,
  double: 6,
  text: 7,
  /** Its length, and then its items. */
  list: 8,
  /** In the place of an item. */
  hole: 9,
  /** The number of its shape, then its keys as JSON if that shape is new, and then its values. */
  object: 10,
  map: 11,
  set: 12,
  /** Its place in `typedArrays`, and then its bytes. */
  typed: 13,
  /** The number of one of the five above, counted as they end. */
  shared: 14,
} as const;

export const typedArrays = [
  Float64Array,
  Float32Array,
  Int32Array,
  Uint32Array,
  Int16Array,
  Uint16Array,
  Int8Array,
  Uint8Array,
] as const;

/** An object with more is a dictionary, whose keys would hardly recur. */
export const maxKeys = 100;
/** Of the shapes that a process remembers. */
export const maxShapes = 4096;
