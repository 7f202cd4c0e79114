import { createHash } from 'node:crypto';

/** From what identifies the record that opened the alert, so that a replay gives the same id. */
export function alertId(...identity: (string | number | null)[]): string {
  return createHash('sha256').update(JSON.stringify(identity)).digest('hex').slice(0, 16);
}
