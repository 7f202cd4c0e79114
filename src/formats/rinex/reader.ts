import { FixwatchError } from '../../domain/errors.ts';
import type { Reader, ReaderContext } from '../format.ts';
import { type LineHandler, lineReader } from '../lines.ts';
import { CompactObservations } from './hatanaka.ts';
import { type Header, labelOf, newHeader, readHeaderLine } from './header.ts';
import { NavigationRecords } from './navigation.ts';
import { PlainObservations } from './observations.ts';

function refuse(reason: string): never {
  throw new FixwatchError('bad-input', reason);
}

function bodyOf(context: ReaderContext, header: Header): LineHandler {
  const { version, fileType } = header;
  if (!(version >= 1 && version < 5))
    refuse('the RINEX header gives no version from 1 to 4 in its first columns; keep the spacing of the original file');
  if ('NGHLE'.includes(fileType)) return new NavigationRecords(context, header);
  if (fileType !== 'O') refuse('this RINEX file holds neither observations nor navigation data');
  if (header.types.size === 0) refuse('the RINEX header lists no observation types');
  return header.compact ? new CompactObservations(context, header) : new PlainObservations(context, header);
}

function startsHeader(line: string): boolean {
  return (line[60] === 'R' || line[60] === 'C') && /^(RINEX VERSION|CRINEX VERS)/.test(labelOf(line));
}

/** Observation and navigation files of RINEX 2, 3 and 4, plain or compact, also several joined into one. */
export function rinexReader(context: ReaderContext): Reader {
  let header = newHeader();
  let body: LineHandler | null = null;
  let versionLineNumber = 0;
  // Converting line ends twice leaves a blank after every line, and some blank lines carry meaning.
  let doubleSpaced = false;

  function readHeader(text: string, lineNumber: number): void {
    if (text === '') return;
    if (header.version === 0) versionLineNumber = lineNumber;
    doubleSpaced = header.version === 0 || (doubleSpaced && (lineNumber - versionLineNumber) % 2 === 0);
    readHeaderLine(header, text);
    if (labelOf(text) === 'END OF HEADER') body = bodyOf(context, header);
  }

  return lineReader({
    line(text: string, lineNumber: number, complete: boolean): void {
      if (body !== null && text.length > 60 && startsHeader(text)) {
        body.end?.();
        body = null;
        header = newHeader();
      }
      if (body === null) readHeader(text, lineNumber);
      else if (!doubleSpaced || text !== '' || (lineNumber - versionLineNumber) % 2 === 0)
        body.line(text, lineNumber, complete);
    },
    end(): void {
      if (body === null)
        refuse(
          'the RINEX header has no END OF HEADER from column 61; the file is truncated or its spacing was changed',
        );
      body.end?.();
    },
  });
}
