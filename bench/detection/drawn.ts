import { speedOfLightMps } from '../../src/domain/geodesy.ts';
import { randomFor } from '../../src/domain/random.ts';
import {
  type AttackFamily,
  type DrawnAttack,
  drawAttack,
  drawnAttackScript,
} from '../../src/simulation/attacks/attack-generator.ts';
import { describeAttack } from '../../src/simulation/attacks/attack-wording.ts';
import type { Clip } from './clips.ts';
import { demandOf } from './deadlines.ts';
import { resolveWithinS, type Trial } from './trial.ts';
import { disturb } from './truth.ts';

/** Each clip gets other draws from the same seed. */
export function seedFor(clip: Clip, seed: number): number {
  return randomFor(clip.name, seed).integer(1e9);
}

/** After time to learn the device, and between two epochs, as a real attack would begin. */
export function onsetS({ durationS }: Clip, ownSeed: number): number {
  const latestS = Math.min(240, Math.max(30, 0.4 * durationS));
  return Math.round(latestS * randomFor('onset', ownSeed).uniform(0.7, 1)) + 0.45;
}

function classOf(name: string, value: number, limits: number[], unit: string): Trial['size'] {
  const rank = limits.filter((limit) => value >= limit).length;
  const range = rank === 0 ? `under ${limits[0]}` : rank === limits.length ? `over ${limits[rank - 1]}` : null;
  return { label: `${name} ${range ?? `${limits[rank - 1]} to ${limits[rank]}`} ${unit}`, rank };
}

/** The size that matters to the rule which sets the deadline. */
function sizeOf(attack: DrawnAttack, rule = ''): Trial['size'] {
  if (attack.cause === 'jamming')
    return attack.course.shape === 'ramped'
      ? classOf('fade', attack.course.dbPerMinute, [0.5, 2, 8], 'dB/min')
      : classOf('jammer', attack.powerDb, [8, 12, 20], 'dB');
  if (rule.startsWith('jamming')) return classOf('jammer', attack.jamFirst?.powerDb ?? 0, [8, 12, 20], 'dB');
  if (rule === 'beating' || rule === 'power step') return classOf('power', attack.power.advantageDb, [3, 6, 10], 'dB');
  const { timeNs, positionM, riseS, shape, stairs } = attack.pull;
  const fullM = Math.abs(timeNs) * 1e-9 * speedOfLightMps + positionM;
  if (shape === 'step' || shape === 'stairs')
    return classOf('step', fullM / (shape === 'step' ? 1 : stairs), [30, 100, 300], 'm');
  return classOf('pull', fullM / riseS, [1, 3, 10], 'm/s');
}

export function drawnTrial(clip: Clip, wanderM: number[], family: AttackFamily, seed: number): Trial {
  const ownSeed = seedFor(clip, seed);
  const startS = onsetS(clip, randomFor(family, ownSeed).integer(1e9));
  const wantedS = family === 'ramped-jamming' ? 3700 : randomFor('length', ownSeed).uniform(120, 300);
  const leftS = clip.durationS - startS;
  const endS = Math.floor(startS + Math.min(wantedS, Math.max(leftS - resolveWithinS - 20, 0.7 * leftS))) + 0.45;
  const known = clip.records.findLast(({ epoch }, index) => clip.timesS[index] < startS && epoch?.signals.length);
  const attack = drawAttack(ownSeed, { startS, endS, signals: known?.epoch?.signals ?? [] }, family);
  // A fade that has reached its full depth has nothing more to show.
  if (attack.cause === 'jamming' && attack.course.shape === 'ramped')
    attack.endS = Math.min(endS, startS + Math.round((60 * attack.powerDb) / attack.course.dbPerMinute) + 60);
  const lastS = attack.endS ?? endS;
  const overS = lastS + (attack.cause === 'spoofing' ? attack.recoveryS : 0);
  const disturbed = disturb(clip, drawnAttackScript(attack), overS + resolveWithinS + 2, startS - 10, lastS);
  const demand = demandOf(attack, disturbed.moments, { fixed: clip.fixed, wanderM });
  const size = sizeOf(attack, demand.deadline?.rule);
  const description = describeAttack(attack);
  return { ...demand, clip, seed, family, description, attack, size, disturbed, startS, endS: lastS, overS };
}
