import type { Outputs } from '../../domain/outputs.ts';
import type { Alert } from '../../domain/records.ts';
import { sightingsOf } from '../../fusion/correlation/troubled.ts';
import type { AvroTopic } from '../../kafka/topics.ts';
import type { StatefulStage } from '../../store/saved-state.ts';
import { retire } from '../fleet-stages.ts';
import type { Out } from '../task.ts';

/** Sees what a worker has worked out, but not what it works out again after a restart. */
export type Observe = (outputs: Partial<Pick<Outputs, 'judged' | 'alerts'>>) => void;

export const verdictTopics: AvroTopic[] = ['alerts', 'status', 'sightings', 'tracks'];

export function emitAlerts(alerts: Alert[], out: Out, observe: Observe): void {
  for (const line of alerts) out.emit('alerts', line.scope === 'device' ? line.devices[0] : line.id, line);
  if (!out.replaying && alerts.length > 0) observe({ alerts });
}

export function emitVerdicts({ judged, alerts, statuses, tracks }: Outputs, out: Out, observe: Observe): void {
  emitAlerts(alerts, out, observe);
  if (out.replaying) return;
  for (const status of statuses) out.emit('status', status.device, status);
  for (const sighting of sightingsOf(statuses, alerts)) out.emit('sightings', sighting.device, sighting);
  // A receiver's track would only repeat its input; its trusted position is in its status.
  const vehicles = new Set(judged.filter(({ frame }) => frame.kind === 'vehicle').map(({ frame }) => frame.device));
  for (const point of tracks) if (vehicles.has(point.device)) out.emit('tracks', point.device, point);
  observe({ judged });
}

export function emitRetirement(stages: StatefulStage[], device: string, out: Out, observe: Observe): void {
  emitAlerts(retire(stages, device), out, observe);
  out.emit('status', device, null);
  out.emit('sightings', device, null);
}
