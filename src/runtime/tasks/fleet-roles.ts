import type { Alert } from '../../domain/records.ts';
import type { CorrelationRules } from '../../fusion/correlation/rules.ts';
import { correlateStage, fleetKey } from '../fleet-stages.ts';
import type { Role } from '../task.ts';
import { emitAlerts, type Observe } from './verdicts.ts';

export function correlateRole(rules: CorrelationRules, observe: Observe): Role<'sightings'> {
  return {
    group: 'correlate',
    reads: ['sightings'],
    writes: ['alerts'],
    fleetWide: true,
    start() {
      const stage = correlateStage(rules);
      return {
        stages: [stage],
        process(entries, out) {
          const lines = entries.flatMap(({ key, record }) =>
            record === null ? stage.forget(key) : stage.process([record]),
          );
          emitAlerts(lines, out, observe);
        },
      };
    },
  };
}

export interface AlertSink {
  name: string;
  /** Tries until the line is taken, or the signal aborts. */
  deliver(line: Alert, signal: AbortSignal): Promise<void>;
  /** Replaces the alerts that the sink repeats so that they do not expire. */
  keepFiring(open: Alert[]): void;
}

interface Notified {
  /** The highest revision delivered of each recent alert, oldest first. */
  revisions: Map<string, number>;
  open: Map<string, Alert>;
}

/** Repeats follow their original by a replay's length; this is hours of the worst storm. */
const rememberedAlerts = 50_000;

/** A group of its own for each sink, so that one that is down loses nothing and holds up no other. */
export function notifyRole(sink: AlertSink): Role<'alerts'> {
  return {
    group: `notify.${sink.name}`,
    reads: ['alerts'],
    writes: [],
    fleetWide: true,
    outward: true,
    start(_place, lost) {
      const states = new Map<string, Notified>([[fleetKey, { revisions: new Map(), open: new Map() }]]);
      const state = (): Notified => states.get(fleetKey) as Notified;
      let announced = false;
      lost.addEventListener('abort', () => sink.keepFiring([]));
      return {
        stages: [{ name: 'notify', fingerprint: '1', states }],
        async process(entries, out) {
          const { revisions, open } = state();
          for (const { record: line } of entries) {
            if (line === null || line.revision <= (revisions.get(line.id) ?? open.get(line.id)?.revision ?? -1))
              continue;
            if (!out.replaying) await sink.deliver(line, lost);
            revisions.delete(line.id);
            revisions.set(line.id, line.revision);
            if (revisions.size > rememberedAlerts) revisions.delete(revisions.keys().next().value as string);
            if (line.state === 'firing') open.set(line.id, line);
            else open.delete(line.id);
          }
        },
        // Only once it has caught up, so that a replay does not revive an alert that has ended.
        tick() {
          if (!announced) sink.keepFiring([...state().open.values()]);
          announced = true;
        },
      };
    },
  };
}
