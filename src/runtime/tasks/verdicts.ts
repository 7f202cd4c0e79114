import type { Outputs } from '../../domain/outputs.ts';
import type { Alert } from '../../domain/records.ts';
import { sightingsOf } from '../../fusion/correlation/troubled.ts';
import type { AvroTopic } from '../../kafka/topics.ts';
import type { Out } from '../task.ts';
import { withoutRanges } from './thinning.ts';

export const verdictTopics: AvroTopic[] = ['alerts', 'status', 'sightings', 'tracks', 'history'];

export function emitAlerts(alerts: Alert[], out: Out): void {
  for (const line of alerts) out.emit('alerts', line.scope === 'device' ? line.devices[0] : line.id, line);
  if (!out.replaying && alerts.length > 0) out.observe({ alerts });
}

export function emitVerdicts({ judged, alerts, statuses, tracks }: Outputs, out: Out): void {
  emitAlerts(alerts, out);
  if (out.replaying) return;
  for (const status of statuses) out.emit('status', status.device, { ...status, epoch: withoutRanges(status.epoch) });
  for (const { device, endedSegment } of statuses) if (endedSegment) out.emit('history', device, endedSegment);
  for (const sighting of sightingsOf(statuses, alerts)) out.emit('sightings', sighting.device, sighting);
  // A receiver's track would only repeat its input; its trusted position is in its status.
  const vehicles = new Set(judged.filter(({ frame }) => frame.kind === 'vehicle').map(({ frame }) => frame.device));
  for (const point of tracks) if (vehicles.has(point.device)) out.emit('tracks', point.device, point);
  out.observe({ judged });
}
