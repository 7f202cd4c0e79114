import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname } from 'node:path';

function parsed<Entry>(line: string): Entry[] {
  try {
    return [JSON.parse(line)];
  } catch {
    // A crash or a full disk cut this entry short, so it was never reported as stored.
    return [];
  }
}

/** An append-only file of JSON entries. Each starts on a new line, so a torn one spoils no other. */
export class Journal<Entry> {
  readonly #path: string;
  /** Entries appended since the last `replace`. */
  appended = 0;

  constructor(path: string) {
    this.#path = path;
    mkdirSync(dirname(path), { recursive: true });
  }

  read(): Entry[] {
    return existsSync(this.#path)
      ? readFileSync(this.#path, 'utf8')
          .split('\n')
          .flatMap(parsed<Entry>)
      : [];
  }

  /** Survives the end of this process; after `flush`, also that of the machine. */
  append(entry: Entry): void {
    appendFileSync(this.#path, this.#text([entry]));
    this.appended++;
  }

  replace(entries: Entry[]): void {
    writeFileSync(`${this.#path}.new`, this.#text(entries), { flush: true });
    renameSync(`${this.#path}.new`, this.#path);
    this.appended = 0;
  }

  async flush(): Promise<void> {
    const file = await open(this.#path, 'a');
    await file.datasync().finally(() => file.close());
  }

  #text(entries: Entry[]): string {
    return entries.map((entry) => `\n${JSON.stringify(entry)}`).join('');
  }
}
