import {
  attackScript,
  type ReceiverAttackKind,
  receiverAttacks,
  takesHoldS,
} from '../../src/simulation/attacks/receiver-attacks.ts';
import type { Clip } from './clips.ts';
import { resolveWithinS, type Trial } from './trial.ts';
import { disturb } from './truth.ts';

interface Shape {
  kind: ReceiverAttackKind;
  rule: string;
  /** From when the attack takes hold. */
  withinS: number;
  applies?(clip: Clip): boolean;
}

const isFixed = ({ fixed }: Clip): boolean => fixed;

const shapes: Shape[] = [
  { kind: 'code-push', rule: '4 ns/s code push, before 100 ns', withinS: 24.5, applies: ({ phone }) => !phone },
  { kind: 'time-pull', rule: '100 ns/s pull, within 10 s', withinS: 10 },
  { kind: 'meaconing', rule: '1 us meaconing, within 5 s of return', withinS: 5 },
  { kind: 'time-set-back', rule: 'time set back 3 h, within 3 s', withinS: 3 },
  { kind: 'jamming', rule: '12 dB jamming, within 5 s', withinS: 5, applies: isFixed },
  { kind: 'position-step', rule: '500 m step, within 3 s', withinS: 3 },
  { kind: 'outage-then-position', rule: '500 m after a 90 s outage, within 10 s', withinS: 10 },
  { kind: 'position-drag', rule: '0.5 m/s drag, before 60 m', withinS: 119.5, applies: isFixed },
];

/** By seed: each attack ends once by snapping back, and once after an outage. */
const recoveriesS = [0, 8];

/** The named attacks at their default sizes. */
export function* listedTrials(clip: Clip, pattern: string): Generator<Trial> {
  const durationS = Math.min(clip.durationS, 560);
  // Between two epochs, as a real attack would begin.
  const startS = Math.min(150, Math.max(30, Math.round(0.35 * durationS))) - 0.5;
  for (const { kind, rule, withinS, applies } of shapes) {
    const holdS = takesHoldS({ kind, startS });
    const soonestS = Math.ceil(holdS + withinS) + 5.5;
    const endS = Math.max(soonestS, Math.min(startS + 240, Math.floor(durationS) - resolveWithinS - 15.5));
    if (!kind.match(pattern) || endS > durationS || applies?.(clip) === false) continue;
    if (!clip.records.some(receiverAttacks[kind].needs.isMet)) continue;
    for (const [index, recoveryS] of recoveriesS.entries()) {
      const attack = { kind, startS, endS, recoveryS };
      const overS = endS + recoveryS;
      yield {
        clip,
        seed: index + 1,
        family: kind,
        description: `${kind} ${startS}-${endS} s, ending in ${recoveryS > 0 ? 'an outage' : 'a snap'}`,
        attack,
        size: { label: 'default', rank: 0 },
        disturbed: disturb(clip, attackScript(attack), overS + resolveWithinS + 2),
        deadline: { rule, fromS: holdS, atS: holdS + withinS, wants: 'alarm' },
        evidentS: clip.timesS.filter((timeS) => timeS >= holdS + withinS && timeS < endS),
        startS,
        endS,
        overS,
      };
    }
  }
}
