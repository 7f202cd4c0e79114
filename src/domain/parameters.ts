/** A setting that a topology may change. Validation and `fixwatch settings` derive from it. */
export type Parameter =
  | { default: number; min: number; max: number; unit: string; doc: string }
  | { default: string; choices?: readonly string[]; path?: true; doc: string };

export type Parameters = Record<string, Parameter>;

export type Settings<P extends Parameters> = { [Name in keyof P]: P[Name]['default'] extends number ? number : string };

export function defaultsOf<P extends Parameters>(parameters: P): Settings<P> {
  return Object.fromEntries(
    Object.entries(parameters).map(([name, declared]) => [name, declared.default]),
  ) as Settings<P>;
}
