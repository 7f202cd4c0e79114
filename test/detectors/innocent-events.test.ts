import { describe, expect, it } from 'vitest';
import { isAttack } from '../../src/domain/votes.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { injectEvent, innocentEventKinds } from '../support/innocent-events.ts';
import { alertsOf } from '../support/pipeline.ts';

describe.each(['nmea', 'ublox', 'geodetic'])('on a %s feed', (profile) => {
  it.each(innocentEventKinds)('%s is never called an attack, and its alert resolves', async (kind) => {
    const startS = kind === 'stale-leap-seconds' || kind === 'provisional-time' ? 0 : 100;
    const moving = kind === 'tunnel' || kind === 'street-canyon';
    const clean = [...simulateReceiver({ profile, durationS: 330, speedMps: moving ? 12 : 0 })];
    const records = [...injectEvent(clean, { kind, startS, endS: startS + 80 })];
    const alerts = await alertsOf(records, { fixed: !moving });
    expect(
      alerts.filter(({ cause, severity }) => isAttack(cause) && severity !== 'info').map(({ summary }) => summary),
    ).toEqual([]);
    expect(alerts.at(-1)?.state).not.toBe('firing');
  });
});
