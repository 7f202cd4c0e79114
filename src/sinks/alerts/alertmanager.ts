import type { Alert } from '../../domain/records.ts';
import type { LinkBases } from '../links.ts';
import {
  memberAlertName,
  type Postable,
  postablesOf,
  type Standing,
  standingAfter,
  urgencies,
} from './alertmanager-alerts.ts';
import { type Endpoint, request, serverTimeMs } from './http.ts';
import type { Reminders, Sink } from './sink.ts';

export interface AlertmanagerTiming {
  resendS: number;
  /** The least time for which an alert fires there. One that ended within `group_wait` would page nobody. */
  holdS: number;
}

/** Times are on the monotonic clock. */
interface Entry {
  postable: Postable;
  firstSentAtMs: number | null;
  changed: boolean;
  endedAtMs: number | null;
}

interface Tracked extends Standing {
  latest: Alert;
  /** By their labels. */
  entries: Map<string, Entry>;
  /** Members that page by themselves. Inhibiting one again would swallow its resolution. */
  released: Set<string>;
}

/** If fixwatch dies, its alerts stand for this long, so that the dead-man alert comes well before any "resolved". */
const lifetimeMs = 3_600_000;
const maxPerPost = 1000;
const longAgoMs = Number.NEGATIVE_INFINITY;

const isMarker = ({ postable }: Entry): boolean => postable.labels.alertname === memberAlertName;

function endAtOnce(entry: Entry): void {
  entry.firstSentAtMs = entry.endedAtMs = longAgoMs;
}

export class AlertmanagerSink implements Sink {
  readonly batchSize = 500;
  readonly reminders: Reminders = {
    due: () => this.#due(performance.now()).length > 0,
    send: (signal) => this.#postDue(signal),
    resume: (line) => this.#resume(line),
    keepOnly: (open) => this.#keepOnly(open),
  };
  readonly #endpoint: Endpoint;
  readonly #timing: AlertmanagerTiming;
  readonly #bases: LinkBases;
  readonly #tracked = new Map<string, Tracked>();
  /** All are resent together, so that an Alertmanager that has restarted gets markers and members at once. */
  #resendAtMs = 0;

  constructor(endpoint: Endpoint, timing: AlertmanagerTiming, bases: LinkBases) {
    this.#endpoint = endpoint;
    this.#timing = timing;
    this.#bases = bases;
  }

  send(lines: Alert[], signal: AbortSignal): Promise<void> {
    for (const line of lines) this.#take(line);
    return this.#postDue(signal);
  }

  #resume(line: Alert): void {
    if (line.state === 'firing' || this.#tracked.has(line.id)) this.#take(line);
  }

  #keepOnly(open: Alert[]): void {
    const kept = new Set(open.map((line) => line.id));
    // One that has resolved stays until its hold is over.
    for (const [id, { latest }] of this.#tracked)
      if (latest.state === 'firing' && !kept.has(id)) this.#tracked.delete(id);
    for (const line of open) this.#take(line);
  }

  /** An incident of jamming or of a fault does not speak for a member that is being deceived. */
  #releaseForgedMembers(): void {
    const all = [...this.#tracked.values()];
    const deceived = new Set(
      all.filter(({ latest, forged }) => forged && latest.scope === 'device').map(({ latest }) => latest.devices[0]),
    );
    for (const { latest, forged, entries, released } of all.filter(({ latest }) => latest.scope !== 'device')) {
      if (!forged) for (const device of latest.devices) if (deceived.has(device)) released.add(device);
      for (const entry of entries.values()) if (released.has(entry.postable.labels.device)) endAtOnce(entry);
    }
  }

  #due(nowMs: number): Entry[] {
    this.#releaseForgedMembers();
    return [...this.#tracked.values()]
      .flatMap(({ entries }) => [...entries.values()])
      .filter((entry) => nowMs >= this.#resendAtMs || entry.changed || this.#isOver(entry, nowMs));
  }

  async #postDue(signal: AbortSignal): Promise<void> {
    const nowMs = performance.now();
    // Markers go first, so that no member is ever there without its inhibitor.
    const due = this.#due(nowMs).sort((one, other) => Number(isMarker(other)) - Number(isMarker(one)));
    for (let start = 0; start < due.length; start += maxPerPost) {
      await this.#post(due.slice(start, start + maxPerPost), nowMs, signal);
    }
    if (nowMs >= this.#resendAtMs) this.#resendAtMs = nowMs + this.#timing.resendS * 1000;
  }

  #take(line: Alert): void {
    const known = this.#tracked.get(line.id);
    if (known && known.latest.revision >= line.revision) return;
    const tracked: Tracked = {
      entries: new Map(),
      released: new Set(),
      ...known,
      ...standingAfter(line, known),
      latest: line,
    };
    this.#tracked.set(line.id, tracked);
    // What stood for the lower standing is replaced, and ends without its hold.
    if (tracked.urgency !== known?.urgency || (line.scope !== 'device' && tracked.forged !== known.forged))
      tracked.entries.forEach(endAtOnce);
    for (const entry of tracked.entries.values()) entry.endedAtMs ??= performance.now();
    for (const postable of postablesOf(line, tracked, this.#bases)) {
      const key = JSON.stringify(postable.labels);
      const entry = tracked.entries.get(key) ?? { postable, firstSentAtMs: null, changed: true, endedAtMs: null };
      tracked.entries.set(key, entry);
      entry.postable = postable;
      entry.endedAtMs = line.state === 'resolved' ? performance.now() : null;
      if (!isMarker(entry)) entry.changed = true;
    }
    if (line.state === 'resolved') this.#endHigher(tracked);
  }

  /** An earlier process may have sent the alert with a higher urgency. Ending what was never there notifies nobody. */
  #endHigher({ latest, urgency, forged, entries }: Tracked): void {
    for (const higher of urgencies.slice(urgencies.indexOf(urgency) + 1)) {
      const [postable] = postablesOf(latest, { urgency: higher, forged }, this.#bases);
      entries.set(JSON.stringify(postable.labels), {
        postable,
        firstSentAtMs: longAgoMs,
        endedAtMs: longAgoMs,
        changed: true,
      });
    }
  }

  #isOver(entry: Entry, nowMs: number): boolean {
    const { endedAtMs, firstSentAtMs } = entry;
    if (endedAtMs === null || firstSentAtMs === null) return false;
    // A marker outlasts its incident, so that members which recover a little later page nobody.
    const heldFromMs = isMarker(entry) ? Math.max(endedAtMs, firstSentAtMs) : firstSentAtMs;
    return nowMs - heldFromMs >= this.#timing.holdS * 1000;
  }

  async #post(entries: Entry[], nowMs: number, signal: AbortSignal): Promise<void> {
    const { url, headers } = this.#endpoint;
    const at = (path: string): URL => new URL(url.pathname.replace(/(\/api\/v2\/alerts)?\/*$/, path), url);
    // This host's clock may follow the spoofed receiver, so the times are Alertmanager's own.
    const theirNowMs = await serverTimeMs(at('/-/healthy'), { headers, signal });
    const over = new Set(entries.filter((entry) => this.#isOver(entry, nowMs)));
    const sent = entries.map((entry) => entry.postable);
    const alerts = entries.map((entry) => ({
      ...entry.postable,
      startsAt: new Date(theirNowMs),
      endsAt: new Date(over.has(entry) ? theirNowMs : theirNowMs + lifetimeMs),
    }));
    await request(at('/api/v2/alerts'), { method: 'POST', headers, body: JSON.stringify(alerts), signal });
    for (const [index, entry] of entries.entries()) {
      entry.firstSentAtMs ??= performance.now();
      entry.changed &&= entry.postable !== sent[index] && !isMarker(entry);
    }
    for (const { postable } of over) {
      const siblings = this.#tracked.get(postable.labels.alert_id)?.entries;
      siblings?.delete(JSON.stringify(postable.labels));
      if (siblings?.size === 0) this.#tracked.delete(postable.labels.alert_id);
    }
  }
}
