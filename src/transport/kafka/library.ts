// Completes kafkajs, which is no longer maintained: the codecs that it lacks, and one repair.
import { createRequire } from 'node:module';
import kafkajs, { type CompressionTypes } from 'kafkajs';
import type { KafkaSettings } from './settings.ts';

interface Encoded {
  buffer: Buffer;
}

interface RequestQueue {
  pending: unknown[];
  scheduleCheckPendingRequests(): void;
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

// With nothing pending, each connection would set a timer with a negative delay, every millisecond, for ever.
const queue: RequestQueue = require('kafkajs/src/network/requestQueue').prototype;
const schedule = queue.scheduleCheckPendingRequests;
queue.scheduleCheckPendingRequests = function (this: RequestQueue): void {
  if (this.pending.length > 0) schedule.call(this);
};
