import type { DeviceKind, InputRecord } from '../../domain/records.ts';
import { type InputTopic, inputTopics, kindIn } from '../../kafka/topics.ts';
import type { StatefulStage } from '../../store/saved-state.ts';
import { type CompiledDetector, driver, newPreparation, type Pipeline } from '../../topology/pipeline.ts';
import { CheckpointWriter } from '../checkpoints.ts';
import { Presence, type PresenceRules } from '../presence.ts';
import type { Out, Role, Task } from '../task.ts';
import { recoverDeviceAlerts } from './recovery.ts';
import { forFusion } from './thinning.ts';
import { emitVerdicts, verdictTopics } from './verdicts.ts';

export interface InputRules extends PresenceRules {
  /** For the checkpoints, as JSON; null writes none. */
  settings: string | null;
}

function inputTask(
  stages: StatefulStage[],
  process: (records: InputRecord[]) => void,
  { topic, rules, out }: { topic: InputTopic; rules: InputRules; out: Out },
): Task<InputRecord> {
  const presence = new Presence(stages);
  const all = [...stages, presence];
  const checkpoints =
    rules.settings !== null && out.hasTopic('checkpoints') ? new CheckpointWriter(all, rules.settings, out) : null;
  return {
    stages: checkpoints ? [...all, checkpoints] : all,
    admit(entries) {
      checkpoints?.take(entries);
      return presence.admit(entries);
    },
    process: (entries) => process(entries.map(({ record }) => record)),
    tick(elapsedS) {
      for (const record of presence.timeOuts(elapsedS, rules)) out.emit(topic, record.device, record);
    },
  };
}

/** Every per-device stage in one worker. */
export function chainedRole(newPipeline: (kind: DeviceKind) => Pipeline, rules: InputRules): Role<InputTopic> {
  return {
    group: 'chained',
    reads: inputTopics,
    writes: [...inputTopics, ...verdictTopics, 'checkpoints'],
    retiresIn: ['status', 'sightings'],
    start({ topic }, out) {
      const { stages, process } = newPipeline(kindIn(topic));
      return {
        ...inputTask(stages, (records) => emitVerdicts(process(records), out), { topic, rules, out }),
        recover: (written) => recoverDeviceAlerts(stages, written, out, (kind) => kind === kindIn(topic)),
      };
    },
  };
}

/** Frames go to the detectors, and also into the votes, so that the fuser has one partition in one order to replay. */
export function prepareRole(detectors: CompiledDetector[], rules: InputRules): Role<InputTopic> {
  return {
    group: 'prepare',
    reads: inputTopics,
    writes: [...inputTopics, 'features', 'votes', 'checkpoints'],
    retiresIn: ['features', 'votes'],
    // In one process with the detectors it must not outrun them, or a backlog piles up in the fuser's memory.
    sliceBytes: 2 ** 14,
    start({ topic }, out) {
      const { stages, operator } = newPreparation(detectors);
      const framesOf = driver(operator);
      function process(records: InputRecord[]): void {
        for (const frame of framesOf(records)) {
          out.emit('features', frame.device, frame);
          out.emit('votes', frame.device, { frame: forFusion(frame), ballot: null });
        }
      }
      return inputTask(stages, process, { topic, rules, out });
    },
  };
}
