import { type InputTopic, inputTopics } from '../../kafka/topics.ts';
import { type CompiledDetector, driver, newPreparation, type Pipeline } from '../../topology/pipeline.ts';
import { retire } from '../fleet-stages.ts';
import type { Role } from '../task.ts';
import { Presence, type PresenceRules } from './presence.ts';
import { emitRetirement, emitVerdicts, type Observe, verdictTopics } from './verdicts.ts';

/** Every per-device stage in one worker. */
export function chainedRole(newPipeline: () => Pipeline, rules: PresenceRules, observe: Observe): Role<InputTopic> {
  return {
    group: 'chained',
    reads: inputTopics,
    writes: [...inputTopics, ...verdictTopics],
    start({ topic }) {
      const pipeline = newPipeline();
      const presence = new Presence();
      const stages = [...pipeline.stages, presence];
      return {
        stages,
        process: (entries, out) =>
          presence.sort(
            entries,
            (records) => emitVerdicts(pipeline.process(records), out, observe),
            (device) => emitRetirement(stages, device, out, observe),
          ),
        tick: (elapsedS, out) => presence.tick(elapsedS, topic, pipeline.stages[0].states, rules, out),
      };
    },
  };
}

/** Frames go to the detectors, and also into the votes, so that the fuser has one partition in one order to replay. */
export function prepareRole(detectors: CompiledDetector[], rules: PresenceRules): Role<InputTopic> {
  return {
    group: 'prepare',
    reads: inputTopics,
    writes: [...inputTopics, 'features', 'votes'],
    start({ topic }) {
      const prepare = newPreparation(detectors);
      const framesOf = driver(prepare.operator);
      const presence = new Presence();
      const stages = [...prepare.stages, presence];
      return {
        stages,
        process: (entries, out) =>
          presence.sort(
            entries,
            (records) => {
              for (const frame of framesOf(records)) {
                out.emit('features', frame.device, frame);
                out.emit('votes', frame.device, { frame, ballot: null });
              }
            },
            (device) => {
              retire(stages, device);
              out.emit('features', device, null);
              out.emit('votes', device, null);
            },
          ),
        tick: (elapsedS, out) => presence.tick(elapsedS, topic, stages[0].states, rules, out),
      };
    },
  };
}
