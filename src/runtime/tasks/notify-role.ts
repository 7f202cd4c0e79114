import type { Entry } from '../../avro/entries.ts';
import type { Alert } from '../../domain/records.ts';
import { Backlog } from '../../sinks/alerts/backlog.ts';
import type { Delivery } from '../../sinks/alerts/delivery.ts';
import { fleetKey, type StatefulStage } from '../../store/saved-state.ts';
import type { Out, Role, Task, Written } from '../task.ts';
import { firingLines } from './recovery.ts';

interface Notified {
  /** The highest revision delivered of each recent alert, oldest first. */
  revisions: Map<string, number>;
  open: Map<string, Alert>;
}

/** Repeats follow their original by a replay's length; this is hours of the worst storm. */
const rememberedAlerts = 50_000;

const nameOf = ({ id, revision }: Alert): string => `${id} ${revision}`;

class NotifyTask implements Task<Alert> {
  readonly stages: StatefulStage[];
  readonly #delivery: Delivery;
  readonly #out: Out;
  readonly #notified = new Map<string, Notified>([[fleetKey, { revisions: new Map(), open: new Map() }]]);
  readonly #reminders = new Map([[fleetKey, new Map<string, unknown>()]]);
  /** The lines further on in the topic, also by name. */
  readonly #backlog = new Backlog();
  readonly #waiting = new Map<string, Alert>();
  #phase: 'restoring' | 'replaying' | 'serving' = 'restoring';

  constructor(delivery: Delivery, out: Out) {
    this.#delivery = delivery;
    this.#out = out;
    this.stages = [
      { name: 'notify', fingerprint: '1', states: this.#notified },
      { name: 'reminders', fingerprint: '1', states: this.#reminders },
    ];
  }

  async process(entries: Entry<Alert>[]): Promise<void> {
    this.#resume();
    const fresh = new Map<string, Alert>();
    for (const { record: line, timestampMs } of entries) {
      if (!this.#isNew(line)) this.#unqueue(line);
      else if (!this.#out.replaying) fresh.set(nameOf(line), line);
      else {
        this.#delivery.sink.reminders?.resume(line, (Date.now() - timestampMs) / 1000);
        this.#noteDelivered(line);
      }
    }
    if (fresh.size > 0) await this.#deliver([...fresh.values()]);
  }

  async overtake(waiting: Entry<Alert>[]): Promise<boolean> {
    for (const { record: line } of waiting) {
      if (!this.#isNew(line) || this.#waiting.has(nameOf(line))) continue;
      this.#waiting.set(nameOf(line), line);
      this.#backlog.add(line);
    }
    const [oldest] = this.#backlog.lines;
    const lines = this.#backlog.next(this.#delivery.sink.batchSize);
    if (lines[0] === oldest) return false;
    await this.#deliver(lines);
    return true;
  }

  async recover(written: Written): Promise<void> {
    for (const line of await firingLines(written)) this.#noteDelivered(line);
  }

  /** Reminders wait until the replay is over, so that it does not revive an alert that has ended. */
  tick(): void {
    this.#resume();
    if (this.#phase === 'serving') return;
    this.#phase = 'serving';
    this.#delivery.serve(this.#out.lost);
    this.#out.lost.addEventListener('abort', () => this.#delivery.leave());
  }

  get #state(): Notified {
    return this.#notified.get(fleetKey) as Notified;
  }

  #resume(): void {
    if (this.#phase !== 'restoring') return;
    this.#phase = 'replaying';
    const { reminders } = this.#delivery.sink;
    reminders?.keepIn(this.#reminders.get(fleetKey) as Map<string, unknown>, () => this.#out.noteChange(fleetKey));
    for (const line of this.#state.open.values()) reminders?.resume(line, 0);
  }

  #isNew({ id, revision }: Alert): boolean {
    const { revisions, open } = this.#state;
    return revision > (revisions.get(id) ?? open.get(id)?.revision ?? -1);
  }

  async #deliver(lines: Alert[]): Promise<void> {
    this.tick();
    await this.#delivery.deliver(() => lines, this.#out.lost);
    for (const line of lines) this.#noteDelivered(line);
  }

  #unqueue(line: Alert): void {
    const queued = this.#waiting.get(nameOf(line));
    if (queued !== undefined) this.#backlog.remove([queued]);
    this.#waiting.delete(nameOf(line));
  }

  #noteDelivered(line: Alert): void {
    const { revisions, open } = this.#state;
    this.#unqueue(line);
    if (!this.#isNew(line)) return;
    revisions.delete(line.id);
    revisions.set(line.id, line.revision);
    if (revisions.size > rememberedAlerts) revisions.delete(revisions.keys().next().value as string);
    if (line.state === 'firing') open.set(line.id, line);
    else open.delete(line.id);
  }
}

/** A group of its own for each sink, so that one that is down loses nothing and holds up no other. */
export function notifyRole(delivery: Delivery): Role<'alerts'> {
  const { reminders, batchSize } = delivery.sink;
  return {
    group: `notify.${delivery.name}`,
    reads: ['alerts'],
    writes: [],
    fleetWide: true,
    // A crash repeats what was not committed, which does no harm where alerts are repeated anyway.
    outward: { entriesPerCommit: reminders ? batchSize : 1 },
    start: (_place, out) => new NotifyTask(delivery, out),
  };
}
