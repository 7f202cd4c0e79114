import type { Alert } from '../domain/records.ts';
import { causeName } from '../domain/votes.ts';

/** Where people reach the console and the runbook; null where they cannot. */
export interface LinkBases {
  console: string | null;
  runbook: string | null;
}

export interface Links {
  consoleUrl: string | null;
  runbookUrl: string | null;
}

/** The heading in docs/runbook.md. */
export function runbookAnchor({ scope, cause }: Pick<Alert, 'scope' | 'cause'>): string {
  return scope === 'device' ? causeName(cause) : `${scope}-incident`;
}

export function devicePlace(device: string): string {
  return `#${new URLSearchParams({ device })}`;
}

/** Where the console shows the alert. */
export function placeOf({ id, scope, devices }: Alert): string {
  return scope === 'device' ? devicePlace(devices[0]) : `#${new URLSearchParams({ incident: id })}`;
}

export function linksOf(alert: Alert, bases: LinkBases): Links {
  return {
    consoleUrl: bases.console && bases.console + placeOf(alert),
    runbookUrl: bases.runbook && `${bases.runbook}#${runbookAnchor(alert)}`,
  };
}
