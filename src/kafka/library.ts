// Completes kafkajs, which is no longer maintained: the codecs that it lacks, and two repairs.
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

interface Encoder {
  buf: Buffer;
  offset: number;
  ensureAvailable(bytes: number): void;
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

// A request is copied through about ten encoders, each of which would allocate up to twice its size and zero that.
// An encoder gives out only the bytes that it has written.
const encoder: Encoder = require('kafkajs/src/protocol/encoder').prototype;
const trailerBytes = 16;
encoder.ensureAvailable = function (this: Encoder, bytes: number): void {
  if (this.offset + bytes <= this.buf.length) return;
  const larger = Buffer.allocUnsafe(Math.max(this.offset + bytes + trailerBytes, 2 * this.buf.length));
  this.buf.copy(larger, 0, 0, this.offset);
  this.buf = larger;
};
