import { statSync } from 'node:fs';

export interface ProgressBar {
  advance(bytes: number): void;
  /** Call before printing anything else. */
  clear(): void;
}

const width = 30;
const firstDrawMs = 700;
const redrawMs = 100;

/** Draws on a terminal only, and only once the work has taken a moment. */
export function progressBar(files: string[]): ProgressBar {
  const terminal = process.stderr;
  if (!terminal.isTTY) return { advance() {}, clear() {} };
  const totalBytes = files.reduce((sum, file) => sum + (statSync(file, { throwIfNoEntry: false })?.size ?? 0), 0);
  let doneBytes = 0;
  let nextDrawMs = performance.now() + firstDrawMs;
  return {
    advance(bytes: number): void {
      doneBytes += bytes;
      if (performance.now() < nextDrawMs || doneBytes > totalBytes) return;
      nextDrawMs = performance.now() + redrawMs;
      const share = doneBytes / totalBytes;
      terminal.write(`\r[${'#'.repeat(share * width).padEnd(width)}] ${Math.floor(100 * share)}%`);
    },
    clear(): void {
      terminal.cursorTo(0);
      terminal.clearLine(0);
    },
  };
}
