/** The part of Avro's schema language that `schemas/` uses. */
export type FieldType = string | FieldType[] | { type: 'array'; items: FieldType } | { type: 'map'; values: FieldType };

export interface Field {
  name: string;
  type: FieldType;
  default?: unknown;
  doc?: string;
}

export type NamedType = { name: string; namespace: string; doc: string } & (
  | { type: 'record'; fields: Field[] }
  | { type: 'enum'; symbols: string[] }
);

/** The files of `schemas/`, each after those whose types it uses. */
export const schemaFiles: readonly string[] = [
  'observables',
  'navigation',
  'telemetry',
  'input',
  'features',
  'votes',
  'staging',
  'alerts',
  'status',
  'history',
  'tracks',
  'checkpoints',
  'dead-letters',
];
