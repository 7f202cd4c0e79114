import { accessSync } from 'node:fs';
import { createRequire } from 'node:module';
import * as z from 'zod';
import { defineCheck } from '../detectors/check.ts';
import { type Detector, type DetectorDefinition, defineDetector } from '../detectors/detector.ts';
import { FixwatchError, messageOf, problemOf } from '../domain/errors.ts';
import { readSchemas } from '../domain/package-files.ts';
import type { Vote } from '../domain/records.ts';
import { validate } from '../domain/yaml-file.ts';

const parameter = z.union(
  [z.looseObject({ default: z.number(), min: z.number(), max: z.number() }), z.looseObject({ default: z.string() })],
  { error: 'give a `default` and, for a number, `min` and `max`' },
);

const definitionShape = z.looseObject(
  {
    name: z.string().min(1),
    kinds: z.array(z.enum(['receiver', 'vehicle'])).min(1),
    stateVersion: z.int(),
    parameters: z.record(z.string(), parameter),
    create: z.custom((value) => typeof value === 'function', 'give a function'),
  },
  { error: 'export a detector as `default`, or a function that gives one' },
);

/** Gives a function that throws for a vote which fusion or the wire format could not take. */
function voteChecker(): (vote: Vote) => void {
  const symbols = new Map(readSchemas().map((named) => [named.name, named.type === 'enum' ? named.symbols : []]));
  const allowed = {
    aspect: symbols.get('Aspect') as string[],
    weight: symbols.get('Weight') as string[],
    cause: (symbols.get('Cause') as string[]).filter((cause) => cause !== 'maintenance'),
  };
  const fields = Object.keys(allowed) as (keyof typeof allowed)[];
  return (vote) => {
    if (vote?.abstains === undefined) throw new Error('make each vote with a check from `defineCheck`');
    const wrong = fields.find((field) => !allowed[field].includes(vote[field]));
    if (wrong) throw new Error(`a vote's ${wrong} must be one of: ${allowed[wrong].join(', ')}`);
  };
}

/** A fault in a user's code fails that detector alone, and not fusion or the saving of state. */
function guarded(definition: DetectorDefinition, file: string): DetectorDefinition {
  async function create(...args: Parameters<DetectorDefinition['create']>): Promise<Detector> {
    const check = voteChecker();
    try {
      const detector = await definition.create(...args);
      structuredClone(detector.start());
      return {
        ...detector,
        start: () => detector.start(),
        judge(state, frame, rows) {
          const votes = detector.judge(state, frame, rows);
          if (!Array.isArray(votes)) throw new Error('`judge` must give a list of votes, and cannot be async');
          votes.forEach(check);
          return votes;
        },
      };
    } catch (cause) {
      throw new FixwatchError('bad-config', `${file}: it does not start: ${messageOf(cause)}`, { cause });
    }
  }
  return { ...definition, create };
}

/** The default export may be a function of the helpers, so that the module works wherever fixwatch is installed. */
export function loadOwnDetector(file: string): DetectorDefinition {
  let definition: unknown;
  try {
    accessSync(file);
    const loaded = createRequire(import.meta.url)(file);
    const exported = loaded.default ?? loaded;
    definition = typeof exported === 'function' ? exported({ defineCheck, defineDetector }) : exported;
  } catch (cause) {
    const waits = (cause as { code?: string } | null)?.code === 'ERR_REQUIRE_ASYNC_MODULE';
    const problem = waits ? 'move its top-level `await` into `create`' : problemOf(cause).split('\n')[0];
    throw new FixwatchError('bad-config', `${file}: ${problem}`, { cause });
  }
  validate(file, definition, definitionShape, ['default']);
  return guarded(definition as DetectorDefinition, file);
}
