import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { FixwatchError } from '../domain/errors.ts';
import type { Outputs } from '../domain/outputs.ts';
import { packageFile } from '../domain/package-files.ts';
import type { Database } from '../store/database.ts';
import { SavePace } from '../store/saved-state.ts';
import { answer, type Question } from './answers.ts';
import { type HistoryOptions, HistoryStore } from './history-store.ts';
import type { Query } from './query.ts';

const tickS = 1;
const pruneForMs = 25;
const maxQuestions = 32;

/** The history of a running process. A thread answers from the file, so that no question holds up the records. */
export class LiveHistory {
  readonly store: HistoryStore;
  readonly #timer: NodeJS.Timeout;
  #thread: { worker: Worker; database: Database } | null = null;
  #last: Promise<unknown> = Promise.resolve();
  #questions = 0;

  /** Each device's latest segment is written every `saveS`, in turn. */
  constructor(options: HistoryOptions, saveS: number) {
    const store = new HistoryStore(options);
    const pace = new SavePace(saveS);
    this.store = store;
    this.#timer = setInterval(() => {
      // In memory only a question needs them, and that commits all.
      store.commit(store.file === null ? 0 : pace.due(store.openSegments, tickS));
      store.prune(pruneForMs);
    }, 1000 * tickS).unref();
  }

  /** A line can be asked for as soon as anyone has heard of it. */
  take({ alerts = [], statuses = [] }: Partial<Outputs>): void {
    this.store.addLines(alerts);
    this.store.addStatuses(statuses);
    if (this.store.problem === null) this.store.commitLines();
    this.store.commitIfFull();
  }

  async ask(question: Question, query: Query): Promise<string | Buffer> {
    if (this.#questions >= maxQuestions)
      throw new FixwatchError('unavailable', 'too many questions are waiting; ask again');
    this.#questions++;
    const answered = this.#last.then(() => this.#answer(question, query)).finally(() => this.#questions--);
    this.#last = answered.catch(() => {});
    return answered;
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    await this.#thread?.worker.terminate();
    this.store.close();
  }

  async #answer(question: Question, query: Query): Promise<string | Buffer> {
    this.store.commit();
    const { database, file } = this.store;
    if (file === null) return answer(database, question, query);
    // A damaged file has been replaced, or the thread has run out of memory.
    if (this.#thread?.database !== database || this.#thread.worker.threadId < 0) {
      await this.#thread?.worker.terminate();
      this.#thread = { worker: new Worker(packageFile('dist/history.worker.js'), { workerData: file }), database };
    }
    this.#thread.worker.postMessage({ question, query });
    const [{ body, problem }] = await once(this.#thread.worker, 'message');
    if (problem !== undefined) throw new FixwatchError('unavailable', problem);
    return typeof body === 'string' ? body : Buffer.from(body.buffer, body.byteOffset, body.length);
  }
}
