// Compiles fixwatch's own schemas to one function for each record type. avsc calls an object for each field,
// which costs several times as much; it still reads the records of every other schema.
import type { Field, FieldType } from '../domain/schema.ts';
import { endsEarly, Tap } from '../kafka/tap.ts';
import { namedTypes } from './schemas.ts';

type Read = (tap: Tap) => unknown;
type Write = (tap: Tap, record: unknown) => void;

const quoted = JSON.stringify;

/** Statements that set `into`. `c` is the tap, and `depth` keeps the names of nested loops apart. */
function reading(type: FieldType, into: string, depth = 0): string {
  if (Array.isArray(type)) {
    const cases = type.map((branch, index) => `case ${2 * index}: ${reading(branch, into, depth)} break;`);
    return `switch (bytes[c.at++]) { ${cases.join(' ')} default: unknown(c, 'a union names a branch'); }`;
  }
  if (typeof type !== 'string') {
    const [count, key, item] = ['count', 'key', 'item'].map((name) => name + depth);
    const [empty, each] =
      type.type === 'array'
        ? ['[]', `${reading(type.items, item, depth + 1)} ${into}.push(${item});`]
        : [
            '{}',
            `const ${key} = c.readString(); ${reading(type.values, item, depth + 1)} put(${into}, ${key}, ${item});`,
          ];
    return `${into} = ${empty};
      for (let ${count}; (${count} = c.readCount()) > 0; ) for (; ${count} > 0; ${count}--) { let ${item}; ${each} }`;
  }
  const float = (bits: number): string =>
    `${into} = view.getFloat${bits}(c.at, true); c.at += ${bits / 8}; if (${into} - ${into} !== 0) c.finite = false;`;
  const primitive: Record<string, string> = {
    null: `${into} = null;`,
    boolean: `${into} = bytes[c.at++] !== 0;`,
    int: `${into} = c.readLong();`,
    long: `${into} = c.readLong();`,
    float: float(32),
    double: float(64),
    string: `${into} = c.readString();`,
    bytes: `${into} = c.readBytes();`,
  };
  if (type in primitive) return primitive[type];
  return namedTypes.get(type)?.type === 'enum'
    ? `${into} = symbolsOf${type}[c.readLong()] ?? unknown(c, 'an enum names a symbol');`
    : `${into} = read${type}(c);`;
}

/** When a value takes a union's branch. The narrowest number that holds it exactly comes last in the union. */
const fitting: Record<string, (value: string) => string> = {
  null: (value) => `${value} === null`,
  int: (value) => `Object.is(${value} | 0, ${value})`,
  float: (value) => `Math.fround(${value}) === ${value}`,
};

function writing(type: FieldType, value: string, name: string, depth = 0): string {
  const demand = (condition: string): string => `if (!(${condition})) unfit(${quoted(name)}, ${value});`;
  if (Array.isArray(type)) {
    const branch = (index: number): string =>
      `{ bytes[c.at++] = ${2 * index}; ${writing(type[index], value, name, depth)} }`;
    const tested = [
      0,
      ...type
        .map((_, index) => index)
        .slice(2)
        .reverse(),
    ];
    return `${tested.map((index) => `if (${fitting[type[index] as string](value)}) ${branch(index)} else `).join('')}${branch(1)}`;
  }
  if (typeof type !== 'string') {
    const [list, index, item] = ['list', 'index', 'item'].map((each) => each + depth);
    const [check, items, each] =
      type.type === 'array'
        ? [
            `Array.isArray(${value})`,
            value,
            `const ${item} = ${list}[${index}]; ${writing(type.items, item, name, depth + 1)}`,
          ]
        : [
            `typeof ${value} === 'object' && ${value} !== null`,
            `Object.keys(${value})`,
            `const ${item} = ${value}[${list}[${index}]]; c.writeString(${list}[${index}]); ${writing(type.values, item, name, depth + 1)}`,
          ];
    return `{ ${demand(check)} const ${list} = ${items}; if (${list}.length > 0) c.writeLong(${list}.length);
      for (let ${index} = 0; ${index} < ${list}.length; ${index}++) { ${each} } bytes[c.at++] = 0; }`;
  }
  const float = (bits: number): string =>
    `${demand(`typeof ${value} === 'number'`)} view.setFloat${bits}(c.at, ${value}, true); c.at += ${bits / 8};`;
  const primitive: Record<string, string> = {
    null: '',
    boolean: `${demand(`${value} === true || ${value} === false`)} bytes[c.at++] = ${value} ? 1 : 0;`,
    int: `${demand(`(${value} | 0) === ${value}`)} c.writeLong(${value});`,
    long: `${demand(`Number.isSafeInteger(${value})`)} c.writeLong(${value});`,
    float: float(32),
    double: float(64),
    string: `${demand(`typeof ${value} === 'string'`)} c.writeString(${value});`,
    bytes: `${demand(`${value} instanceof Uint8Array`)} c.writeBytes(${value});`,
  };
  if (type in primitive) return primitive[type];
  const named = namedTypes.get(type);
  if (named?.type !== 'enum')
    return `${demand(`typeof ${value} === 'object' && ${value} !== null`)} write${type}(c, ${value});`;
  const cases = named.symbols.map((symbol, index) => `case ${quoted(symbol)}: c.writeLong(${index}); break;`);
  return `switch (${value}) { ${cases.join(' ')} default: ${demand('false')} }`;
}

function sourceOf(name: string, fields: Field[]): string {
  const reads = fields.map(({ type }, index) => `let field${index}; ${reading(type, `field${index}`)}`);
  const members = fields.map((field, index) => `${field.name}: field${index}`);
  const writes = fields.map((field) => {
    // State that an older release saved lacks the fields that have been added since.
    const fallback = 'default' in field ? `if (value === undefined) value = ${quoted(field.default)};` : '';
    return `{ let value = record.${field.name}; ${fallback} ${writing(field.type, 'value', `${name}.${field.name}`)} }`;
  });
  return `function read${name}(c) { const { bytes, view } = c; ${reads.join('\n')} return { ${members.join(', ')} }; }
    function write${name}(c, record) { const { bytes, view } = c; ${writes.join('\n')} }`;
}

const helpers = {
  unknown({ at, bytes }: Tap, what: string): never {
    throw new Error(at > bytes.length ? endsEarly : `${what} that it does not have`);
  },
  unfit(name: string, value: unknown): never {
    throw new Error(`${name} cannot be ${typeof value === 'string' ? quoted(value) : String(value)}`);
  },
  put(map: Record<string, unknown>, key: string, value: unknown): void {
    if (key !== '__proto__') map[key] = value;
    else Object.defineProperty(map, key, { value, enumerable: true, writable: true, configurable: true });
  },
};

let compiled: Record<string, [Read, Write]> | undefined;

function compile(): Record<string, [Read, Write]> {
  const types = [...namedTypes.values()];
  const parts = types.map((named) =>
    named.type === 'enum'
      ? `const symbolsOf${named.name} = ${quoted(named.symbols)};`
      : sourceOf(named.name, named.fields),
  );
  const table = types.filter(({ type }) => type === 'record').map(({ name }) => `${name}: [read${name}, write${name}]`);
  const source = `${parts.join('\n')} return { ${table.join(', ')} };`;
  return new Function(...Object.keys(helpers), source)(...Object.values(helpers));
}

/**
 * Messages are cut from one block, since a buffer of its own costs more than encoding a small record. A larger block
 * would outlast the young generation.
 */
const blockBytes = 2 ** 16;
let block = new Tap(Buffer.alloc(0));

/** Reads and writes one named type of `schemas/`. */
export class Codec<Value> {
  readonly #read: Read;
  readonly #write: Write;
  #lastBytes = 0;

  constructor(name: string) {
    compiled ??= compile();
    [this.#read, this.#write] = compiled[name];
  }

  read(tap: Tap): Value {
    try {
      const value = this.#read(tap) as Value;
      if (tap.at <= tap.bytes.length) return value;
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
    }
    throw new Error(endsEarly);
  }

  /** The result shares its memory with other messages, so whoever keeps it for long should copy it. */
  encode(value: Value, header?: Buffer): Buffer {
    for (let room = 2 * this.#lastBytes + 256; ; room = 2 * block.bytes.length) {
      if (block.bytes.length - block.at < room) block = new Tap(Buffer.allocUnsafeSlow(Math.max(blockBytes, room)));
      const { bytes, at: start } = block;
      try {
        if (header !== undefined) block.writeRaw(header);
        this.#write(block, value);
        this.#lastBytes = Math.min(block.at - start, blockBytes / 8);
        if (block.at <= bytes.length) return bytes.subarray(start, block.at);
      } catch (error) {
        if (!(error instanceof RangeError && block.at + 8 > bytes.length)) throw error;
      }
    }
  }
}
