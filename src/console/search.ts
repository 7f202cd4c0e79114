import { causeName } from '../domain/votes.ts';
import { headlines } from '../fusion/summary.ts';
import type { Case } from '../sinks/alert-tracker.ts';
import { levelOf } from './wording.ts';

/** Whether a text has every word of the search. */
export function matcherOf(search: string): (text: string) => boolean {
  const words = search.toLowerCase().split(/\s+/);
  return (text) => words.every((word) => text.toLowerCase().includes(word));
}

/** What a search looks through. */
function textOfCase({ latest, worst }: Case): string {
  const causes = [latest, worst].flatMap(({ cause }) => [headlines[cause], causeName(cause)]);
  return [...causes, levelOf(worst), latest.kind, latest.site, ...(latest.sites ?? []), ...latest.devices].join(' ');
}

/** Whether an alert is shown under a search, and beside an incident as one of its members'. */
export function belongingOf(search: string, incident: Case | null): (each: Case) => boolean {
  const matches = matcherOf(search);
  const members = incident && new Set(incident.latest.devices);
  return (each) =>
    each.latest.id !== incident?.latest.id &&
    (members === null || each.latest.devices.some((device) => members.has(device))) &&
    (search === '' || matches(textOfCase(each)));
}
