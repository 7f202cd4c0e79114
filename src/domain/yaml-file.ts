import { readFileSync } from 'node:fs';
import { parseDocument, visit } from 'yaml';
import * as z from 'zod';
import { FixwatchError, problemOf } from './errors.ts';
import type { Parameter, Parameters, Settings } from './parameters.ts';

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== 'unrecognized_keys' || !(issue.inst instanceof z.ZodObject)) return undefined;
  const known = Object.keys(issue.inst.shape).join(', ');
  return `unknown key ${issue.keys.map((key) => `"${key}"`).join(', ')}; use one of: ${known}`;
}

/** Checks a value from a settings file. An error names the file, the key and what is allowed. */
export function validate<Schema extends z.ZodType>(
  file: string,
  value: unknown,
  schema: Schema,
  at: string[] = [],
): z.output<Schema> {
  const result = schema.safeParse(value, { error: explain });
  if (result.success) return result.data;
  const problems = result.error.issues.map(
    ({ path, message }) => `${[...at, ...path].join('.') || 'top level'}: ${message}`,
  );
  throw new FixwatchError('bad-config', `${file}: ${problems.join('; ')}`);
}

/** A name, which YAML may have taken for a number or a truth value. One that is left empty is an error. */
export const typedName: z.ZodType<string> = z
  .union([z.string().min(1), z.number(), z.boolean()], { error: 'give a name, or leave the key out' })
  .transform(String);

function parseYaml(text: string): unknown {
  const document = parseDocument(text.replace(/\r(?!\n)/g, '\n'), { stringKeys: true });
  if (document.errors.length > 0) throw document.errors[0];
  visit(document, {
    // The device 007 is not the device 7.
    Scalar(_, scalar) {
      if (/^0\d+$/.test(scalar.source ?? '')) scalar.value = scalar.source;
    },
  });
  return document.toJS();
}

export function readYaml<Schema extends z.ZodType>(file: string, schema: Schema): z.output<Schema> {
  let value: unknown;
  try {
    value = parseYaml(readFileSync(file, 'utf8'));
  } catch (error) {
    throw new FixwatchError('bad-config', `${file}: ${problemOf(error)}`, { cause: error });
  }
  return validate(file, value ?? {}, schema);
}

function schemaOfParameter(parameter: Parameter): z.ZodType {
  if ('min' in parameter) return z.number().min(parameter.min).max(parameter.max).default(parameter.default);
  return (parameter.choices ? z.enum(parameter.choices) : z.string()).default(parameter.default);
}

export function shapeOf<P extends Parameters>(
  parameters: P,
): { [Name in keyof P]: z.ZodDefault<z.ZodType<Settings<P>[Name]>> } {
  return Object.fromEntries(
    Object.entries(parameters).map(([name, parameter]) => [name, schemaOfParameter(parameter)]),
  ) as ReturnType<typeof shapeOf<P>>;
}
