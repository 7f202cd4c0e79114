import { isAlarm } from '../domain/alerts.ts';
import type { Alert, Cause } from '../domain/records.ts';
import { isAttack } from '../domain/votes.ts';
import type { Tally } from './views.ts';

const idsOf = (lines: Alert[]): Set<string> => new Set(lines.map(({ id }) => id));
const causesOf = (lines: Alert[]): Cause[] => [...new Set(lines.map(({ cause }) => cause))];

/** Of all the lines of a file, those of devices that its report leaves out included. */
export function tallyOf(lines: Alert[]): Tally {
  const alarms = lines.filter(isAlarm);
  const alarmed = idsOf(alarms);
  // A wrong position that turned out to be an attack goes by that.
  const attacks = idsOf(alarms.filter(({ cause }) => isAttack(cause)));
  const warnings = lines.filter(({ id, severity }) => severity === 'warning' && !alarmed.has(id));
  return {
    alarms: alarmed.size,
    warnings: idsOf(warnings).size,
    alarmCauses: causesOf(alarms.filter(({ id, cause }) => isAttack(cause) || !attacks.has(id))),
    warningCauses: causesOf(warnings),
    critical: alarms.some(({ severity }) => severity === 'critical'),
  };
}
