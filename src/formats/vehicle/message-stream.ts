import type { Reader } from '../format.ts';
import type { Cursor } from './fields.ts';

export interface MessageHandler {
  /** Takes what starts at `at` and returns its length, or 0 to wait for more bytes. `last` says that none will come. */
  take(bytes: Buffer, at: number, last: boolean): number;
  /** `cut` says that the input ended inside a message. */
  end(cut: boolean): void;
}

/** Walks through a stream of length-prefixed messages, and keeps the cursor's view on the bytes at hand. */
export function messageReader(cursor: Cursor, handler: MessageHandler): Reader {
  let rest: Buffer = Buffer.alloc(0);

  function walk(bytes: Buffer, last: boolean): void {
    cursor.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    let at = 0;
    while (at < bytes.length) {
      const length = handler.take(bytes, at, last);
      if (length === 0) break;
      at += length;
    }
    rest = Buffer.from(bytes.subarray(at));
  }

  return {
    push: (chunk) => walk(rest.length > 0 ? Buffer.concat([rest, chunk]) : chunk, false),
    end(): void {
      walk(rest, true);
      handler.end(rest.length > 0);
    },
  };
}
