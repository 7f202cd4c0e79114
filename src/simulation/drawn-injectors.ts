import { randomFor } from '../domain/random.ts';
import type { Cause, InputRecord } from '../domain/records.ts';
import { type AttackFamily, type DrawnAttack, drawAttack, drawnAttackScript } from './attacks/attack-generator.ts';
import { describeAttack } from './attacks/attack-wording.ts';
import { Distorter } from './attacks/distorter.ts';
import type { Script } from './attacks/distortion.ts';
import type { EventKind } from './events/catalogue.ts';
import { describeEvent, drawEvent, eventKindsFor, eventsScript } from './events/event-generator.ts';

/** What was written into a recording. Times count from its first record. */
export interface Label {
  /** Null for an innocent event. */
  cause: Cause | null;
  fromS: number;
  toS: number;
  /** As plain data. */
  injected: unknown;
  /** Of a draw, on one line. */
  description?: string;
}

/** Writes one attack or event into one device's records. */
export interface Injector {
  apply(record: InputRecord): InputRecord | null;
  /** Why it has not shown in any record so far; null once it has. */
  problem(): string | null;
  /** Null until it is drawn. */
  label(): Label | null;
}

interface Request {
  startS: number;
  endS?: number;
  size?: number;
  seed?: number;
}

export function tooShort(lastS: number, startS: number, what = 'attack'): string {
  return `it has no epoch during the ${what}, which starts at ${startS} s of its ${Math.floor(lastS)} s`;
}

/** The attacker draws at the start, from the signals that are tracked then. */
export function drawnAttackInjector({ startS, endS, seed = 1 }: Request, family?: AttackFamily): Injector {
  let attack: DrawnAttack | null = null;
  let script: Script | null = null;
  let listsSignals = false;
  const distorter = new Distorter((timeS, scene) => {
    listsSignals = scene.signals.length > 0;
    if (script === null && listsSignals && timeS >= startS && timeS < (endS ?? Number.POSITIVE_INFINITY)) {
      attack = drawAttack(seed, { startS, endS: endS ?? null, signals: scene.signals }, family);
      script = drawnAttackScript(attack);
    }
    return script?.(timeS, scene) ?? null;
  });
  return {
    apply: (record) => distorter.apply(record),
    problem() {
      if (!listsSignals) return 'a drawn attack cannot show in it, since it lists no signals';
      return attack === null ? tooShort(distorter.timeS, startS) : null;
    },
    label: () =>
      attack && {
        cause: attack.cause,
        fromS: startS,
        toS: endS ?? distorter.timeS,
        injected: attack,
        description: describeAttack(attack),
      },
  };
}

export function eventInjector(request: Request, given: EventKind | undefined, fixed: boolean): Injector {
  const { seed = 1 } = request;
  // Nothing is known of the oscillator, so only an event that is named may depend on it.
  const kind = given ?? randomFor('kind', seed).pick(eventKindsFor({ fixed, crystal: false }));
  const drawn = drawEvent(seed, kind, request.startS);
  const event = { ...drawn, endS: request.endS ?? drawn.endS, size: request.size ?? drawn.size };
  const distorter = new Distorter(eventsScript([event]));
  const { startS, endS } = event;
  return {
    apply: (record) => distorter.apply(record),
    problem: () => (distorter.timeS >= startS ? null : tooShort(distorter.timeS, startS, 'event')),
    label: () => ({ cause: null, fromS: startS, toS: endS, injected: event, description: describeEvent(event) }),
  };
}
