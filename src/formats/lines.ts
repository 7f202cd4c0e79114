import { FixwatchError } from '../domain/errors.ts';
import type { Reader } from './format.ts';

export interface LineHandler {
  /** Without its line end. `complete` is false for a last line that has none, which may have been cut. */
  line(text: string, lineNumber: number, complete: boolean): void;
  end?(): void;
}

const maxLineLength = 1_048_576;

/** Reads UTF-8 text line by line. */
export function lineReader(handler: LineHandler): Reader {
  const decoder = new TextDecoder();
  let rest = '';
  let lineNumber = 0;
  let afterCarriage = false;

  function checked(text: string): string {
    if (text.length <= maxLineLength) return text;
    throw new FixwatchError('limit-exceeded', `line ${lineNumber + 1} is longer than ${maxLineLength} characters`);
  }

  return {
    push(chunk: Buffer): void {
      const text = decoder.decode(chunk, { stream: true });
      let start = 0;
      let feed = text.indexOf('\n');
      let carriage = text.indexOf('\r');
      while (feed >= 0 || carriage >= 0) {
        const atCarriage = feed < 0 || (carriage >= 0 && carriage < feed);
        const end = atCarriage ? carriage : feed;
        const line = checked(rest + text.slice(start, end));
        // CR LF ends one line, and so does the CR CR LF of a file that was converted twice.
        if (line !== '' || !afterCarriage) handler.line(line, ++lineNumber, true);
        afterCarriage = atCarriage;
        rest = '';
        start = end + 1;
        if (atCarriage) carriage = text.indexOf('\r', start);
        else feed = text.indexOf('\n', start);
      }
      rest = checked(rest + text.slice(start));
    },
    end(): void {
      if (rest) handler.line(rest.trimEnd(), ++lineNumber, false);
      rest = '';
      handler.end?.();
    },
  };
}
