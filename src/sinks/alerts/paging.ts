// What must stand in Alertmanager, and for how long, so that every alarm pages and every page is resolved.
// Alertmanager drops the resolution of an inhibited alert, and notifies nobody of one that ends within `group_wait`.
import { isDeepStrictEqual } from 'node:util';
import type { Alert } from '../../domain/records.ts';
import { routingLabelsOf, type Standing, standingAfter, urgencies } from './alertmanager-alerts.ts';

/** One alert in Alertmanager. Plain data, which is saved. Its times count up to `holdS`. */
export interface Page extends Standing {
  latest: Alert;
  /** Every set of routing labels that it has had. Whoever was paged under one stays paged to the end. */
  routings: Record<string, string>[];
  /** The lower standings that it has had. */
  earlier: Standing[];
  /** Another process may have posted it under labels that this one has not seen. */
  inherited: boolean;
  /** How long it has stood there as it is now; null until it is posted. */
  stoodS: number | null;
  /** The incident that inhibits this device's alert, and pages in its place. */
  claimedBy: string | null;
  /** It may have paged, so no incident can claim it. */
  pagesItself: boolean;
  resolvedForS: number;
  /** How long its end has been posted with nothing to inhibit that; null while it fires there. */
  endedForS: number | null;
}

/** Of `holdS`. An incident claims an alert this soon or never, and its members have this long to recover after it. */
const claimShare = 0.25;

export const isIncident = ({ latest }: Page): boolean => latest.scope !== 'device';
const isOpen = ({ latest }: Page): boolean => latest.state === 'firing';
const fires = ({ endedForS }: Page): boolean => endedForS === null;

/** An incident of jamming or of a fault does not speak for a member that is being deceived. */
function covers(incident: Page, member: Page): boolean {
  return (
    urgencies.indexOf(incident.urgency) >= urgencies.indexOf(member.urgency) && (incident.forged || !member.forged)
  );
}

function byDevice(pages: Page[]): Map<string, Page[]> {
  const found = new Map<string, Page[]>();
  for (const page of pages)
    for (const device of page.latest.devices) found.set(device, [...(found.get(device) ?? []), page]);
  return found;
}

export class Paging {
  /** By the alert's id. */
  readonly pages: Map<string, Page>;
  /** Changed since they were posted. */
  readonly unposted = new Set<Page>();
  readonly #holdS: number;
  readonly #noteChange: (id: string, urgent: boolean) => void;

  constructor(pages: Map<string, Page>, holdS: number, noteChange: (id: string, urgent: boolean) => void) {
    this.pages = pages;
    this.#holdS = holdS;
    this.#noteChange = noteChange;
  }

  take(line: Alert, inherited: boolean): void {
    const known = this.pages.get(line.id);
    if (known && known.latest.revision >= line.revision) return;
    // A backlog may hold an incident from its start to its end, and it can claim only while it is open.
    if (line.scope !== 'device' && line.state === 'resolved') this.review();
    const standing = standingAfter(line, known);
    const page: Page = known ?? {
      ...standing,
      latest: line,
      routings: [],
      earlier: [],
      inherited: inherited || line.revision > 0,
      stoodS: null,
      claimedBy: null,
      pagesItself: false,
      resolvedForS: 0,
      endedForS: null,
    };
    const { urgency, forged } = page;
    if (standing.urgency !== urgency || (isIncident(page) && standing.forged !== forged)) {
      page.earlier.push({ urgency, forged });
      Object.assign(page, { stoodS: null, claimedBy: null, pagesItself: false });
    }
    const routing = routingLabelsOf(line);
    if (!page.routings.some((other) => isDeepStrictEqual(other, routing))) {
      page.routings.push(routing);
      page.stoodS = null;
    }
    Object.assign(page, standing, { latest: line });
    if (line.state === 'firing') page.endedForS = null;
    this.pages.set(line.id, page);
    this.#change(page);
  }

  end(page: Page): void {
    page.endedForS = 0;
    page.claimedBy = null;
    this.#change(page);
  }

  drop(page: Page): void {
    this.pages.delete(page.latest.id);
    this.unposted.delete(page);
    this.#noteChange(page.latest.id, true);
  }

  pass(elapsedS: number): void {
    for (const page of this.pages.values()) {
      for (const time of ['stoodS', 'resolvedForS', 'endedForS'] as const) {
        const beforeS = page[time];
        if (beforeS === null || beforeS >= this.#holdS) continue;
        if (time === 'resolvedForS' ? isOpen(page) : time === 'endedForS' && this.unposted.has(page)) continue;
        page[time] = beforeS + elapsedS;
        this.#noteChange(page.latest.id, false);
      }
    }
  }

  /** Decides what incidents claim, and what ends. */
  review(): void {
    const all = [...this.pages.values()];
    const alerts = all.filter((page) => !isIncident(page));
    for (const page of alerts) {
      if (!fires(page) || page.claimedBy !== null) continue;
      page.pagesItself ||= (page.stoodS ?? 0) > claimShare * this.#holdS;
      if (!isOpen(page) && this.#hasStood(page)) this.end(page);
    }
    const incidents = all.filter((page) => isIncident(page) && fires(page));
    const incidentsOf = byDevice(incidents);
    const alertsOf = byDevice(
      alerts.filter(({ latest, claimedBy }) => claimedBy !== null || incidentsOf.has(latest.devices[0])),
    );
    for (const [device, own] of alertsOf) this.#claim(own, incidentsOf.get(device) ?? []);
    for (const incident of incidents) {
      const members = incident.latest.devices.flatMap((device) => alertsOf.get(device) ?? []);
      const awaited = (member: Page): boolean =>
        member.claimedBy === incident.latest.id ||
        (isOpen(member) && member.urgency === 'critical' && !this.#hasStood(member));
      if (!isOpen(incident) && this.#hasStood(incident) && !members.some(awaited)) this.end(incident);
    }
    for (const page of all) if (this.#isOver(page)) this.unposted.add(page);
  }

  notePosted(pages: Page[]): void {
    for (const page of pages) {
      this.unposted.delete(page);
      page.stoodS ??= 0;
      if (this.#isOver(page)) this.drop(page);
    }
  }

  /** Alertmanager may have restarted and forgotten them, so all are posted again, and their holds start anew. */
  noteFailure(): void {
    for (const page of this.pages.values()) {
      this.unposted.add(page);
      if (!this.#hasStood(page)) page.stoodS = null;
      if (!fires(page)) page.endedForS = 0;
    }
  }

  /** A marker inhibits all alerts of its device, so they are claimed together or not at all. */
  #claim(own: Page[], incidents: Page[]): void {
    const firing = own.filter(fires);
    const claimants = firing.map((page) => this.#claimantOf(page, incidents));
    const barred = firing.some((page, index) => page.urgency === 'critical' && claimants[index] === null);
    for (const [index, page] of firing.entries()) {
      const claimedBy = barred ? null : claimants[index];
      if (claimedBy !== page.claimedBy) {
        Object.assign(page, { claimedBy, pagesItself: claimedBy === null, stoodS: null });
        this.#change(page);
      }
      if (claimedBy !== null && !isOpen(page)) this.end(page);
    }
    if (own.some(({ claimedBy }) => claimedBy !== null)) for (const page of own) if (!fires(page)) page.endedForS = 0;
  }

  #claimantOf(page: Page, incidents: Page[]): string | null {
    if (page.pagesItself) return null;
    const able = incidents.filter((incident) => covers(incident, page));
    const present = able.find(({ latest }) => latest.id === page.claimedBy);
    const lingering = present && present.resolvedForS < claimShare * this.#holdS ? present : undefined;
    return (present && isOpen(present) ? present : (able.find(isOpen) ?? lingering))?.latest.id ?? null;
  }

  #hasStood({ stoodS }: Page): boolean {
    return stoodS !== null && stoodS >= this.#holdS;
  }

  #isOver({ endedForS }: Page): boolean {
    return endedForS !== null && endedForS >= this.#holdS;
  }

  #change(page: Page): void {
    this.unposted.add(page);
    this.#noteChange(page.latest.id, true);
  }
}
