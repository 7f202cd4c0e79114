// The codecs that kafkajs lacks, registered in the way that it documents.
import { createRequire } from 'node:module';
import kafkajs, { type CompressionTypes } from 'kafkajs';
import type { KafkaSettings } from './settings.ts';

interface Encoded {
  buffer: Buffer;
}

const require = createRequire(import.meta.url);
const { CompressionCodecs: codecs, CompressionTypes: types } = kafkajs;

codecs[types.Snappy] = require('kafkajs-snappy');

codecs[types.LZ4] = () => {
  const lz4: typeof import('lz4-napi') = require('lz4-napi');
  return { compress: ({ buffer }: Encoded) => lz4.compressFrameSync(buffer), decompress: lz4.decompressFrameSync };
};

codecs[types.ZSTD] = () => {
  const zstd: typeof import('@mongodb-js/zstd') = require('@mongodb-js/zstd');
  return { compress: ({ buffer }: Encoded) => zstd.compress(buffer), decompress: zstd.decompress };
};

export const compressionTypes: Record<KafkaSettings['compression'], CompressionTypes> = {
  none: types.None,
  gzip: types.GZIP,
  snappy: types.Snappy,
  lz4: types.LZ4,
  zstd: types.ZSTD,
};
