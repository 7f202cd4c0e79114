import type { CorrelationRules } from '../../fusion/correlation/rules.ts';
import { consensusStage } from '../consensus-stage.ts';
import { correlateStage } from '../correlate-stage.ts';
import { closedAsLost } from '../open-alerts.ts';
import type { Role } from '../task.ts';
import { firingLines } from './recovery.ts';
import { emitAlerts } from './verdicts.ts';

export function correlateRole(rules: CorrelationRules): Role<'sightings'> {
  return {
    group: 'correlate',
    reads: ['sightings'],
    writes: ['alerts', 'observables'],
    fleetWide: true,
    start(_place, out) {
      const stage = correlateStage(rules);
      const consensus = consensusStage(rules);
      return {
        stages: [stage, consensus],
        process(entries) {
          const statuses = entries.map(({ record }) => record);
          emitAlerts(stage.process(statuses), out);
          for (const record of consensus.process(statuses)) out.emit('observables', record.device, record, true);
        },
        // Their members go on with their own alerts, and make a new incident.
        async recover(written) {
          const incidents = (await firingLines(written)).filter(({ scope }) => scope !== 'device');
          emitAlerts(incidents.map(closedAsLost), out);
        },
      };
    },
  };
}
