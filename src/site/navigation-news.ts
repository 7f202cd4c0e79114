// What a fixed receiver has newly heard from the sky, for its next status to tell the fleet.
import { type Frame, type Navigation, newNavigation } from '../domain/records.ts';

export interface NavigationNews {
  /** By subject: what was last heard, in short. */
  digests: Map<string, number>;
  untold: Map<string, Navigation>;
}

export const leapSubject = 'leap seconds';
const mostSubjects = 128;

export function subjectOf({ ephemeris }: Navigation): string {
  return ephemeris?.satellite ?? leapSubject;
}

const bits = new DataView(new ArrayBuffer(8));

function digestOf(message: object): number {
  let digest = 0;
  for (const value of Object.values(message)) {
    bits.setFloat64(0, Number(value));
    digest = Math.imul(Math.imul(digest ^ bits.getInt32(0), 0x9e3779b1) ^ bits.getInt32(4), 0x85ebca6b);
    digest ^= digest >>> 15;
  }
  return digest;
}

function note({ digests, untold }: NavigationNews, navigation: Navigation): void {
  const subject = subjectOf(navigation);
  const digest = digestOf(navigation.ephemeris ?? navigation.leapSeconds ?? {});
  if (digests.get(subject) === digest || (digests.size >= mostSubjects && !digests.has(subject))) return;
  digests.set(subject, digest);
  untold.set(subject, navigation);
}

export function noteNavigation(news: NavigationNews, { navigation, site }: Frame): void {
  if (!site.fixed) return;
  for (const { fromFile, ephemeris, leapSeconds } of navigation) {
    if (fromFile) continue;
    // A satellite is set unhealthy before a manoeuvre.
    if (ephemeris?.healthy) note(news, newNavigation({ ephemeris }));
    if (leapSeconds !== null) note(news, newNavigation({ leapSeconds }));
  }
}

export function takeNews({ untold }: NavigationNews): Navigation[] {
  const news = [...untold.values()];
  untold.clear();
  return news;
}
