import { createRequire } from 'node:module';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import type { KafkaSettings } from './settings.ts';

interface Codec {
  compress(bytes: Buffer): Buffer | Promise<Buffer>;
  decompress(bytes: Buffer): Buffer | Promise<Buffer>;
}

const require = createRequire(import.meta.url);

/** In the order of Kafka's numbers for them. Each is loaded when it is first met. */
const loaders: Record<KafkaSettings['compression'], () => Codec> = {
  none: () => ({ compress: (bytes) => bytes, decompress: (bytes) => bytes }),
  gzip: () => ({ compress: promisify(gzip), decompress: promisify(gunzip) }),
  snappy() {
    const snappy = require('kafkajs-snappy')();
    return { compress: (buffer) => snappy.compress({ buffer }), decompress: snappy.decompress };
  },
  lz4() {
    const lz4: typeof import('lz4-napi') = require('lz4-napi');
    return { compress: lz4.compressFrameSync, decompress: lz4.decompressFrameSync };
  },
  zstd: () => require('@mongodb-js/zstd'),
};

const loaded: Codec[] = [];

export function compressionOf(name: KafkaSettings['compression']): number {
  return Object.keys(loaders).indexOf(name);
}

export function codecOf(compression: number): Codec {
  loaded[compression] ??= Object.values(loaders)[compression]();
  return loaded[compression];
}
