import type { Format } from '../format.ts';

/** The format message that describes format messages. */
const binaryStart = Buffer.from('\xa3\x95\x80\x80\x59FMT', 'latin1');
const anyFormatMessage = /\xa3\x95\x80..[A-Z][A-Z\d\0]{3}[a-zA-Z][a-zA-Z\0]{15}\w/s;
const textStart = /^\W?FMT, *\d+, *\d+, *\w+,/m;

function isBinary(head: Buffer): boolean {
  return head.includes(binaryStart) || anyFormatMessage.test(head.toString('latin1', 0, 4096));
}

export const dataflash: Format = {
  name: 'ArduPilot DataFlash',
  recognize: (head) => (isBinary(head) || textStart.test(head.toString('utf8', 0, 1024)) ? 1 : 0),
  open: async (context, head) =>
    isBinary(head)
      ? (await import('./binary.ts')).binaryLogReader(context)
      : (await import('./text.ts')).textLogReader(context),
};
