export type ErrorCode =
  | 'bad-argument'
  | 'bad-config'
  | 'bad-input'
  | 'bad-model'
  | 'bad-state'
  | 'limit-exceeded'
  | 'unavailable'
  | 'unknown-format'
  | 'unreadable';

/** A failure that the user can mend. The message names the cause and what to do; any other error is a bug. */
export class FixwatchError extends Error {
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.name = 'FixwatchError';
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
