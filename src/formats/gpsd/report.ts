/** One object of gpsd's JSON. A field that is absent or of another type reads as null. */
export class Report {
  readonly #fields: Record<string, unknown>;
  readonly #onMistyped: () => void;

  /** `onMistyped` is told of each number that is given as something else. */
  constructor(value: unknown, onMistyped: () => void) {
    this.#onMistyped = onMistyped;
    this.#fields = typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : {};
  }

  number(name: string): number | null {
    const value = this.#fields[name];
    if (Number.isFinite(value)) return value as number;
    if (value !== undefined) this.#onMistyped();
    return null;
  }

  integer(name: string): number | null {
    const value = this.number(name);
    return value !== null && value === (value | 0) ? value : null;
  }

  text(name: string): string | null {
    const value = this.#fields[name];
    return typeof value === 'string' ? value : null;
  }

  flag(name: string): boolean | null {
    const value = this.#fields[name];
    return typeof value === 'boolean' ? value : null;
  }

  list(name: string): Report[] | null {
    const value = this.#fields[name];
    return Array.isArray(value) ? value.map((item) => new Report(item, this.#onMistyped)) : null;
  }
}
