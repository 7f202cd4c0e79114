import type { Format } from '../format.ts';

/** The first column of a log's header, or of its export as one table. */
const rawHeader = /^[ "]*(# *Raw|MessageType)[ "]*[,;\t].{0,1000}\bFullBiasNanos\b/im;

export const android: Format = {
  name: 'Android GnssLogger',
  recognize: (head) => (rawHeader.test(head.toString('utf8', 0, 8192).trimStart()) ? 1 : 0),
  open: async (context) => (await import('./reader.ts')).androidReader(context),
};
