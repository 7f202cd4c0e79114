/** One object of gpsd's JSON. A field that is absent or of another type reads as null. */
export class Report {
  readonly #fields: Record<string, unknown>;

  constructor(value: unknown) {
    this.#fields = typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : {};
  }

  number(name: string): number | null {
    const value = this.#fields[name];
    return Number.isFinite(value) ? (value as number) : null;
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
    return Array.isArray(value) ? value.map((item) => new Report(item)) : null;
  }
}
