import type { Alert } from '../../domain/records.ts';
import type { LinkBases } from '../links.ts';
import { describe, labelsOf, markerOf, type Postable, type Standing, urgencies } from './alertmanager-alerts.ts';
import { type Endpoint, request, serverTimeMs } from './http.ts';
import { isIncident, type Page, Paging } from './paging.ts';
import type { Reminders, Sink } from './sink.ts';

export interface AlertmanagerTiming {
  resendS: number;
  /** The least time for which an alert fires there. One that ended within `group_wait` would page nobody. */
  holdS: number;
}

type Post = Postable & { ended: boolean };

/** If fixwatch dies, its alerts stand for this long, so that the dead-man alert comes well before any "resolved". */
const lifetimeS = 3600;
/** An alert that ended longer ago than this has had its hold from the process that sent it. */
const recentS = 600;
const maxPerPost = 1000;

const everyStanding: Standing[] = urgencies.flatMap((urgency) => [false, true].map((forged) => ({ urgency, forged })));

function postsOf(page: Page, bases: LinkBases): Post[] {
  const { latest, routings, earlier, inherited } = page;
  const ended = page.endedForS !== null;
  const described = describe(latest, bases);
  const posts = new Map<string, Post>();
  function add(standings: Standing[], routes: Page['routings'], over: boolean): void {
    for (const labels of standings.flatMap((standing) => routes.map((routing) => labelsOf(latest, standing, routing))))
      posts.set(JSON.stringify(labels), { ...described, labels, ended: over });
  }
  // Ending what was never there notifies nobody.
  if (ended && inherited) add(everyStanding, isIncident(page) ? [...routings, {}] : routings, true);
  add(earlier, routings, true);
  add([page], routings, ended);
  return [...posts.values()];
}

/** The markers that go with the due pages. One that is not needed is posted as ended, whoever may have posted it. */
function markersOf(pages: Page[], due: Set<Page>): Post[] {
  const touched = new Set([...due].flatMap((page) => (isIncident(page) ? [] : page.latest.devices)));
  const claims = new Set(
    pages.flatMap(({ claimedBy, latest }) => (claimedBy ? `${claimedBy} ${latest.devices[0]}` : [])),
  );
  return pages.filter(isIncident).flatMap((incident) => {
    const { latest, earlier, urgency } = incident;
    const devices = latest.devices.filter((device) => due.has(incident) || touched.has(device));
    return [...new Set([urgency, ...earlier.map((standing) => standing.urgency)])].flatMap((each) =>
      devices.map((device) => ({
        ...markerOf(latest, each, device),
        ended: each !== urgency || !claims.has(`${latest.id} ${device}`),
      })),
    );
  });
}

export class AlertmanagerSink implements Sink {
  readonly batchSize = 500;
  readonly reminders: Reminders = {
    keepIn: (states, noteChange) => {
      this.#paging = new Paging(states as Map<string, Page>, this.#timing.holdS, noteChange);
      this.#passedMs = performance.now();
      this.#resendAtMs = 0;
    },
    resume: (line, ageS) => this.#resume(line, ageS),
    due: () => this.#due().size > 0,
    send: (signal) => this.#postDue(signal),
  };
  readonly #endpoint: Endpoint;
  readonly #timing: AlertmanagerTiming;
  readonly #bases: LinkBases;
  #paging: Paging;
  #passedMs = performance.now();
  /** All are resent together, so that an Alertmanager that has restarted gets markers and members at once. */
  #resendAtMs = 0;

  constructor(endpoint: Endpoint, timing: AlertmanagerTiming, bases: LinkBases) {
    this.#endpoint = endpoint;
    this.#timing = timing;
    this.#bases = bases;
    this.#paging = new Paging(new Map(), timing.holdS, () => {});
  }

  send(lines: Alert[], signal: AbortSignal): Promise<void> {
    this.#pass();
    for (const line of lines) this.#paging.take(line, false);
    return this.#postDue(signal);
  }

  #resume(line: Alert, ageS: number): void {
    this.#paging.take(line, true);
    const page = this.#paging.pages.get(line.id) as Page;
    if (line.state === 'firing' || ageS < recentS) return;
    if (ageS > lifetimeS + recentS) this.#paging.drop(page);
    else this.#paging.end(page);
  }

  #pass(): void {
    const nowMs = performance.now();
    this.#paging.pass((nowMs - this.#passedMs) / 1000);
    this.#passedMs = nowMs;
  }

  #due(): Set<Page> {
    this.#pass();
    this.#paging.review();
    return new Set(this.#passedMs >= this.#resendAtMs ? this.#paging.pages.values() : this.#paging.unposted);
  }

  async #postDue(signal: AbortSignal): Promise<void> {
    const paging = this.#paging;
    const due = this.#due();
    const resending = this.#passedMs >= this.#resendAtMs;
    const markers = markersOf([...paging.pages.values()], due);
    // No claimed alert is ever there without its inhibitor.
    const posts = [
      ...markers.filter(({ ended }) => !ended),
      ...[...due].flatMap((page) => postsOf(page, this.#bases)),
      ...markers.filter(({ ended }) => ended),
    ];
    try {
      for (let start = 0; start < posts.length; start += maxPerPost)
        await this.#post(posts.slice(start, start + maxPerPost), signal);
    } catch (error) {
      paging.noteFailure();
      throw error;
    }
    if (paging !== this.#paging) return;
    this.#pass();
    paging.notePosted([...due]);
    if (resending) this.#resendAtMs = this.#passedMs + 1000 * this.#timing.resendS;
  }

  async #post(posts: Post[], signal: AbortSignal): Promise<void> {
    const { url, headers } = this.#endpoint;
    const at = (path: string): URL => new URL(url.pathname.replace(/(\/api\/v2\/alerts)?\/*$/, path), url);
    // This host's clock may follow the spoofed receiver, so the times are Alertmanager's own.
    const theirNowMs = await serverTimeMs(at('/-/healthy'), { headers, signal });
    const alerts = posts.map(({ ended, ...postable }) => ({
      ...postable,
      startsAt: new Date(theirNowMs),
      endsAt: new Date(ended ? theirNowMs : theirNowMs + 1000 * lifetimeS),
    }));
    await request(at('/api/v2/alerts'), { method: 'POST', headers, body: JSON.stringify(alerts), signal });
  }
}
