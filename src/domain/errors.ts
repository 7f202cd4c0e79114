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

const systemProblems: Record<string, string> = {
  ENOENT: 'no such file or folder; check the path',
  EISDIR: 'it is a folder; name a file in it',
  EACCES: 'permission denied; give this user access to it',
  EROFS: 'the file system is read-only; choose another place',
  ENOSPC: 'the disk is full; make room',
  ECONNREFUSED: 'connection refused; check the port, and that the server runs',
  ECONNRESET: 'connection reset',
  ENOTFOUND: 'no such host; check its name',
  EADDRINUSE: 'another program listens on this port; choose another',
};

/** Why a file or a socket failed and, for the common causes, what to do. The caller names it. */
export function problemOf(error: unknown): string {
  return systemProblems[(error as { code?: string } | null)?.code ?? ''] ?? messageOf(error);
}
