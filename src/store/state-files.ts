import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../domain/errors.ts';
import { restoreSnapshot, SavePace, type Snapshot, type StatefulStage, snapshotOf, unpack } from './saved-state.ts';

type Warn = (message: string) => void;

/** A device's id is text from the field, and no file name. */
export function stateFileOf(stateFolder: string, key: string): string {
  return join(stateFolder, 'devices', `${createHash('sha256').update(key).digest('hex').slice(0, 32)}.state`);
}

/** Saved state as one file per device, each replaced whole. */
export class StateFiles {
  readonly #stateFolder: string;
  readonly #stages: StatefulStage[];
  readonly #warn: Warn;
  readonly #pace: SavePace;
  /** Longest unsaved first. */
  readonly #changed = new Set<string>();
  #writing: Promise<void> = Promise.resolve();
  #queued = 0;
  #failing = false;

  /** Loads what the folder holds into the stages. */
  constructor(stateFolder: string, stages: StatefulStage[], periodS: number, warn: Warn) {
    const folder = join(stateFolder, 'devices');
    this.#stateFolder = stateFolder;
    this.#stages = stages;
    this.#warn = warn;
    this.#pace = new SavePace(periodS);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const name of readdirSync(folder).filter((file) => file.endsWith('.state'))) {
      const file = join(folder, name);
      const snapshot = unpack<Snapshot>(readFileSync(file));
      if (snapshot !== null) restoreSnapshot(stages, snapshot);
      else {
        renameSync(file, `${file}.damaged`);
        warn(`${file} is damaged and was set aside; its device starts without its baselines and alert`);
      }
    }
  }

  noteChange(key: string): void {
    this.#changed.add(key);
  }

  /** Saves the share of the changed keys that is due. */
  tick(elapsedS: number): void {
    if (this.#queued > 0) return;
    const due = this.#pace.due(this.#stages[0].states.size + 1, elapsedS);
    if (due > 0) this.save([...this.#changed].slice(0, due));
  }

  /** Never rejects: a full disk is reported, and monitoring goes on. */
  save(keys: string[] = [...this.#changed]): Promise<void> {
    this.#queued++;
    this.#writing = this.#writing.then(async () => {
      for (const key of keys) await this.#write(key);
      this.#queued--;
    });
    return this.#writing;
  }

  async #write(key: string): Promise<void> {
    const file = stateFileOf(this.#stateFolder, key);
    this.#changed.delete(key);
    try {
      const bytes = snapshotOf(this.#stages, key);
      if (bytes === null) return await rm(file, { force: true });
      await writeFile(`${file}.new`, bytes, { flush: true });
      await rename(`${file}.new`, file);
      this.#failing = false;
    } catch (error) {
      this.#changed.add(key);
      if (!this.#failing) this.#warn(`cannot save, and will keep trying: ${messageOf(error)}`);
      this.#failing = true;
    }
  }
}
