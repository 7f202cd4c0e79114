import type { Frame } from '../domain/records.ts';

type Row = unknown[];

/** One for all tables, which take turns. The garbage collector would have to move a batch that each held on to. */
const latest = { table: null as StateTable | null, batch: [] as Frame[], rows: [] as Row[] };

/**
 * The states of several stages, with a row for each device. A frame then costs one look-up in a large map, and not
 * one for each of thirty stages.
 */
export class StateTable {
  readonly #rows = new Map<string, Row>();
  #columns = 0;

  addColumn<State>(): StateColumn<State> {
    return new StateColumn(this, this.#columns++);
  }

  rowOf(device: string): Row {
    let row = this.#rows.get(device);
    if (row === undefined) {
      row = new Array(this.#columns).fill(undefined);
      this.#rows.set(device, row);
    }
    return row;
  }

  rowsOf(batch: Frame[]): Row[] {
    if (batch !== latest.batch || this !== latest.table)
      Object.assign(latest, { table: this, batch, rows: batch.map(({ device }) => this.rowOf(device)) });
    return latest.rows;
  }

  dropIfEmpty(device: string): void {
    if (this.rowOf(device).some((state) => state !== undefined)) return;
    this.#rows.delete(device);
    latest.table = null;
  }
}

/** One stage's states by device. What is written to it goes into the table too. */
export class StateColumn<State> extends Map<string, State> {
  readonly #table: StateTable;
  readonly #place: number;

  constructor(table: StateTable, place: number) {
    super();
    this.#table = table;
    this.#place = place;
  }

  /** For the frame at `index` of a batch. `anew` drops what was kept. */
  of(batch: Frame[], index: number, start: () => State, anew: boolean): State {
    const row = this.#table.rowsOf(batch)[index];
    if (anew || row[this.#place] === undefined) this.set(batch[index].device, start());
    return row[this.#place] as State;
  }

  override set(device: string, state: State): this {
    this.#table.rowOf(device)[this.#place] = state;
    return super.set(device, state);
  }

  override delete(device: string): boolean {
    this.#table.rowOf(device)[this.#place] = undefined;
    this.#table.dropIfEmpty(device);
    return super.delete(device);
  }

  override clear(): void {
    for (const device of this.keys()) this.delete(device);
  }
}
