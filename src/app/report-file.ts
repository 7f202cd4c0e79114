import type { Outputs } from '../domain/outputs.ts';
import type { FileResult } from './scan-file.ts';

export interface Report {
  observe(outputs: Outputs): void;
  close(results: FileResult[]): Promise<void>;
}

export function openReport(_path: string): Report {
  return { observe() {}, async close() {} };
}
