import { closeSync, openSync, writeFileSync } from 'node:fs';
import { extname } from 'node:path';
import { FixwatchError, problemOf } from '../domain/errors.ts';

/** By the file's ending. */
export function formatFor<Format>(option: string, path: string, formats: Record<string, Format>): Format {
  const format = new Map(Object.entries(formats)).get(extname(path).slice(1).toLowerCase());
  if (format !== undefined) return format;
  const endings = Object.keys(formats).map((ending) => `.${ending}`);
  throw new FixwatchError(
    'bad-argument',
    `${option} cannot write ${path}; end its name in one of: ${endings.join(', ')}`,
  );
}

export function unwritable(what: string, path: string, cause: unknown): FixwatchError {
  return new FixwatchError('bad-argument', `cannot write ${what} to ${path}: ${problemOf(cause)}`, { cause });
}

export function writing<Result>(what: string, path: string, write: () => Result): Result {
  try {
    return write();
  } catch (cause) {
    throw unwritable(what, path, cause);
  }
}

/** Fails before the work rather than after it, and leaves an earlier file as it is until the result is called. */
export function openOutput(what: string, path: string): (content: string | Buffer) => void {
  writing(what, path, () => closeSync(openSync(path, 'a')));
  return (content) => writing(what, path, () => writeFileSync(path, content));
}
