import { FixwatchError } from '../../domain/errors.ts';
import type { Role } from '../../runtime/task.ts';
import { correlateRole } from '../../runtime/tasks/correlate-role.ts';
import { detectorRole } from '../../runtime/tasks/detector-role.ts';
import { fuseRole } from '../../runtime/tasks/fuse-role.ts';
import { chainedRole, prepareRole } from '../../runtime/tasks/input-roles.ts';
import { notifyRole } from '../../runtime/tasks/notify-role.ts';
import type { Delivery } from '../../sinks/alerts/delivery.ts';
import { detectionSettingsOf } from '../../topology/detection-settings.ts';
import { compileDetector, compileTopology } from '../../topology/pipeline.ts';
import type { Topology } from '../../topology/topology.ts';

const fleetStages = ['correlate', 'notify', 'console'];

/** The stages that `--stage` and `--staged` ask for. */
export function stagesOf(topology: Topology, { stage, staged }: { stage?: string; staged?: boolean }): string[] {
  const apart = ['prepare', ...topology.detectors.map(({ name }) => name), 'fuse'];
  if (stage === undefined) return [...(staged ? apart : ['chained']), ...fleetStages];
  const stages = [...new Set(stage.split(',').map((name) => name.trim()))];
  const known = ['chained', ...apart, ...fleetStages];
  const unknown = stages.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new FixwatchError('bad-argument', `no stage "${unknown}"; use any of: ${known.join(', ')}`);
  if (stages.includes('chained') && stages.some((name) => apart.includes(name))) {
    throw new FixwatchError(
      'bad-argument',
      '`chained` already runs prepare, the detectors and fuse; give one form or the other',
    );
  }
  return stages;
}

/** The console is no role: it reads outside any group. */
export async function rolesOf(stage: string, topology: Topology, deliveries: Delivery[]): Promise<Role[]> {
  const { kafka, fleet } = topology;
  const checkpoints = fleet.evidenceMb > 0 && (stage === 'chained' || stage === 'prepare');
  const settings = checkpoints ? JSON.stringify(detectionSettingsOf(topology)) : null;
  const rules = { silentS: kafka.silentS, retireS: fleet.retireS, settings };
  if (stage === 'chained') return [chainedRole(await compileTopology(topology), rules)];
  if (stage === 'prepare') return [prepareRole(await Promise.all(topology.detectors.map(compileDetector)), rules)];
  if (stage === 'fuse') return [fuseRole(topology)];
  if (stage === 'correlate') return [correlateRole(topology.fleet)];
  if (stage === 'notify') return deliveries.map(notifyRole);
  const detector = topology.detectors.find(({ name }) => name === stage);
  return detector ? [detectorRole(stage, (await compileDetector(detector)).newStage)] : [];
}
