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

export function linksOf(alert: Alert, bases: LinkBases): Links {
  const page = alert.scope === 'device' ? { device: alert.devices[0] } : { incident: alert.id };
  return {
    consoleUrl: bases.console && `${bases.console}#${new URLSearchParams(Object.entries(page))}`,
    runbookUrl: bases.runbook && `${bases.runbook}#${runbookAnchor(alert)}`,
  };
}
