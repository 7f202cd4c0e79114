import { type Random, randomFor } from '../../domain/random.ts';
import type { Signal } from '../../domain/records.ts';
import { bandOf } from '../../domain/signals.ts';
import type { Script } from './distortion.ts';
import type { Capture, CarrierPlan, ForgedPower, Forgery, Selection } from './forgery.ts';
import { type Jamming, type JammingCourse, jammingScript } from './jamming.ts';
import { type Pull, pullEndings, pullShapes } from './pull.ts';
import { forgeryScript } from './spoofer.ts';

/** Plain data, which repeats the attack exactly. */
export type DrawnAttack = (Forgery | Jamming) & { family: string };

/** What the attacker knows and is given. Times count from the first epoch. */
export interface Target {
  startS: number;
  /** Null for never. */
  endS: number | null;
  /** What the receiver tracks at the start. */
  signals: readonly Signal[];
}

interface Family {
  doc: string;
  draw(random: Random, target: Target): Forgery | Jamming;
}

/** Three digits, so that a draw prints as it is. */
export function tidy(value: number): number {
  return Number(value.toPrecision(3));
}

const spanOf = ({ startS, endS }: Target, longestS: number): number => Math.min(longestS, (endS ?? 1e9) - startS);
const tracked = ({ signals }: Target): Signal[] => signals.filter((one) => (one.cn0DbHz ?? one.pseudorangeM) !== null);

/** A signal picked at random, so that a constellation or band is as likely as it is large. */
function anySignal(random: Random, target: Target): Pick<Signal, 'satellite' | 'code'> {
  return random.pick(tracked(target)) ?? { satellite: 'G01', code: '1C' };
}

function drawSelection(random: Random, target: Target, of: Selection['of']): Selection {
  if (of === 'all') return { of };
  if (of === 'constellation') return { of, letter: anySignal(random, target).satellite[0] };
  if (of === 'band') return { of, band: bandOf(anySignal(random, target)) };
  const satellites = random.shuffle([...new Set(tracked(target).map(({ satellite }) => satellite))]);
  return { of, satellites: satellites.slice(0, 2 + random.integer(4)).sort() };
}

function drawCapture(random: Random, by: Capture['by'], spanS: number): Capture {
  if (by === 'nulling') return { by };
  if (by === 'loss') return { by, lossS: tidy(random.logUniform(2, Math.max(2, spanS / 5))) };
  return {
    by,
    beatHz: tidy(random.chance(0.35) ? random.logUniform(0.001, 0.02) : random.logUniform(0.02, 2)),
    misalignmentM: tidy(random.logUniform(0.3, 5)),
    spacingChips: random.pick([0.1, 0.2, 0.5]),
    smoothingS: tidy(random.logUniform(0.2, 3)),
  };
}

function drawPower(random: Random, by: Capture['by'], spanS: number): ForgedPower {
  // Whoever takes the trouble to cancel the true signals also matches their power, more often than not.
  const matched = random.chance(by === 'nulling' ? 0.7 : 0.3);
  return {
    advantageDb: tidy(matched ? random.uniform(by === 'lift-off' ? 0.5 : -1, 2) : random.logUniform(2, 20)),
    shape: random.chance(matched ? 0.1 : 0.5) ? 'equal' : 'shaped',
    mismatchDb: tidy(random.uniform(0, matched ? 0.3 : 1)),
    fadeInS: by === 'loss' || random.chance(0.6) ? 0 : tidy(random.logUniform(3, Math.max(3, spanS / 4))),
  };
}

function drawPull(random: Random, by: Capture['by'], spanS: number): Pull {
  const aspect = random.pick(['time', 'time', 'position', 'both']);
  const shape = random.pick(pullShapes);
  const ending = random.pick(pullEndings);
  // After a loss of lock the false signals may be anywhere from the first.
  const atOnce = by === 'loss' && random.chance(0.6);
  return {
    timeNs: aspect === 'position' ? 0 : tidy(random.pick([-1, 1]) * random.logUniform(200, 20_000)),
    positionM: aspect === 'time' ? 0 : tidy(random.logUniform(50, 2000)),
    bearingDeg: random.integer(360),
    shape,
    stairs: 3 + random.integer(10),
    waitS: atOnce ? 0 : tidy(random.uniform(0.02, 0.15) * spanS),
    riseS: tidy(random.uniform(0.1, ending === 'returns' ? 0.25 : 0.6) * spanS),
    ending,
    holdS: tidy(random.uniform(0.05, 0.15) * spanS),
  };
}

interface Choices {
  signals: Selection['of'];
  capture?: Capture['by'];
  carrierFollows?: boolean;
}

function drawCarrier(random: Random, follows: boolean, { riseS }: Pull): CarrierPlan {
  if (follows || random.chance(0.6)) return { follows, changesAfterS: null };
  return { follows: random.chance(0.5), changesAfterS: tidy(random.uniform(0.1, 0.7) * riseS) };
}

function forgery(doc: string, choices: Choices): Family {
  function draw(random: Random, target: Target): Forgery {
    const spanS = spanOf(target, 400);
    const by = choices.capture ?? random.pick(['loss', 'lift-off', 'nulling', 'nulling'] as const);
    const pull = drawPull(random, by, spanS);
    const jams = by !== 'nulling' && random.chance(by === 'loss' ? 0.6 : 0.15);
    const jamDb = by === 'loss' ? random.uniform(15, 40) : random.uniform(3, 12);
    return {
      cause: 'spoofing',
      seed: random.integer(1e6),
      startS: target.startS,
      endS: target.endS,
      signals: drawSelection(random, target, choices.signals),
      power: drawPower(random, by, spanS),
      jamFirst: jams ? { powerDb: tidy(jamDb), lengthS: tidy(random.uniform(0.03, 0.15) * spanS) } : null,
      capture: drawCapture(random, by, spanS),
      carrier: drawCarrier(random, choices.carrierFollows ?? random.chance(0.6), pull),
      pull,
      recoveryS: random.chance(0.5) ? 0 : tidy(random.uniform(2, 15)),
    };
  }
  return { doc, draw };
}

function jamming(doc: string, leastDb: number, course: (random: Random, spanS: number) => JammingCourse): Family {
  const draw = (random: Random, target: Target): Jamming => ({
    cause: 'jamming',
    startS: target.startS,
    endS: target.endS,
    powerDb: tidy(random.logUniform(leastDb, 40)),
    band: random.chance(0.5) ? null : bandOf(anySignal(random, target)),
    course: course(random, spanOf(target, 4 * 3600)),
  });
  return { doc, draw };
}

const families = {
  takeover: forgery('all signals, after a loss of lock', { signals: 'all', capture: 'loss', carrierFollows: true }),
  'lift-off': forgery('all signals, beating with the true ones', {
    signals: 'all',
    capture: 'lift-off',
    carrierFollows: true,
  }),
  nulling: forgery('all signals, with the true ones cancelled', {
    signals: 'all',
    capture: 'nulling',
    carrierFollows: true,
  }),
  'code-carrier': forgery('all signals, with a carrier that parts from the code', {
    signals: 'all',
    carrierFollows: false,
  }),
  'one-constellation': forgery('one constellation is forged', { signals: 'constellation' }),
  'one-band': forgery('one band is forged', { signals: 'band' }),
  'few-satellites': forgery('two to five satellites are forged', { signals: 'satellites' }),
  'steady-jamming': jamming('noise in one band or all', 3, () => ({ shape: 'steady' })),
  'pulsed-jamming': jamming('the same, on and off', 3, (random) => {
    const onS = tidy(random.logUniform(1, 15));
    return { shape: 'pulsed', onS, offS: tidy(Math.max(1, onS * random.logUniform(0.3, 4))) };
  }),
  'ramped-jamming': jamming('the same, rising by 0.2 dB a minute or more', 10, (random, spanS) => {
    // Fast enough to pass 10 dB before the attack ends.
    const slowest = Math.max(0.2, (12 * 60) / spanS);
    return { shape: 'ramped', dbPerMinute: tidy(slowest * 30 ** (random.uniform() ** 2)) };
  }),
  'passing-jammer': jamming('a jammer in a vehicle passes', 6, (random, spanS) => {
    const nearestAfterS = tidy(Math.min(spanS / 2, 150));
    return {
      shape: 'passing',
      nearestAfterS,
      passingS: tidy(Math.max(2, nearestAfterS * random.logUniform(0.02, 0.1))),
    };
  }),
} satisfies Record<string, Family>;

export type AttackFamily = keyof typeof families;
export const attackFamilies: Readonly<Record<AttackFamily, Family>> = families;
export const attackFamilyNames = Object.keys(families) as AttackFamily[];

/** The same seed, family and target give the same attack. The family is drawn too when it is left out. */
export function drawAttack(seed: number, target: Target, given?: AttackFamily): DrawnAttack {
  const family = given ?? randomFor('family', seed).pick(attackFamilyNames);
  return { family, ...families[family].draw(randomFor(family, seed), target) };
}

/** Serves one receiver, once. */
export function drawnAttackScript(attack: DrawnAttack): Script {
  return attack.cause === 'jamming' ? jammingScript(attack) : forgeryScript(attack);
}
