import { FixwatchError } from '../domain/errors.ts';
import type { Reader } from './format.ts';

export interface LineHandler {
  /** Without its line end. `complete` is false for a last line that has none, which may have been cut. */
  line(text: string, lineNumber: number, complete: boolean): void;
  end?(): void;
}

export const maxLineLength = 1_048_576;

/** Reads UTF-8 text line by line. */
export function lineReader(handler: LineHandler): Reader {
  const decoder = new TextDecoder();
  let rest = '';
  let lineNumber = 0;

  function checked(text: string): string {
    if (text.length <= maxLineLength) return text;
    throw new FixwatchError('limit-exceeded', `line ${lineNumber + 1} is longer than ${maxLineLength} characters`);
  }

  return {
    push(chunk: Buffer): void {
      const text = decoder.decode(chunk, { stream: true });
      let start = 0;
      for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', start)) {
        let line = checked(rest + text.slice(start, end));
        while (line.charCodeAt(line.length - 1) === 13) line = line.slice(0, -1);
        rest = '';
        start = end + 1;
        handler.line(line, ++lineNumber, true);
      }
      rest = checked(rest + text.slice(start));
    },
    end(): void {
      if (rest) handler.line(rest.trimEnd(), ++lineNumber, rest.endsWith('\r'));
      rest = '';
      handler.end?.();
    },
  };
}
