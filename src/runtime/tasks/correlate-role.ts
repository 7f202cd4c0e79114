import type { CorrelationRules } from '../../fusion/correlation/rules.ts';
import { correlateStage } from '../correlate-stage.ts';
import { closedAsLost } from '../open-alerts.ts';
import type { Role } from '../task.ts';
import { firingLines } from './recovery.ts';
import { emitAlerts } from './verdicts.ts';

export function correlateRole(rules: CorrelationRules): Role<'sightings'> {
  return {
    group: 'correlate',
    reads: ['sightings'],
    writes: ['alerts'],
    fleetWide: true,
    start(_place, out) {
      const stage = correlateStage(rules);
      return {
        stages: [stage],
        process: (entries) => emitAlerts(stage.process(entries.map(({ record }) => record)), out),
        // Their members go on with their own alerts, and make a new incident.
        async recover(written) {
          const incidents = (await firingLines(written)).filter(({ scope }) => scope !== 'device');
          emitAlerts(incidents.map(closedAsLost), out);
        },
      };
    },
  };
}
