import { isAlarm } from '../../domain/alerts.ts';
import type { Alert, Severity } from '../../domain/records.ts';
import { causeName, forges } from '../../domain/votes.ts';
import { certaintyOf, firstStepOf } from '../advice.ts';
import { type LinkBases, linksOf } from '../links.ts';

/** An alert of Alertmanager's API, without its times. Its labels are its identity. */
export interface Postable {
  labels: Record<string, string>;
  annotations: Record<string, string>;
  generatorURL?: string;
}

export const urgencies: readonly Severity[] = ['info', 'warning', 'critical'];
const maxListed = 100;

/** The `severity` label. Every alarm pages, so jamming that turns into spoofing keeps its labels. */
function urgencyOf(line: Alert): Severity {
  return isAlarm({ ...line, state: 'firing' }) ? 'critical' : line.severity;
}

/** How an alert stands in Alertmanager. Both only rise, so that an alarm which fades is not notified again. */
export interface Standing {
  urgency: Severity;
  /** It has been an alarm of false signals, which is worse than any loss of the true ones. */
  forged: boolean;
}

export function standingAfter(line: Alert, before: Standing = { urgency: 'info', forged: false }): Standing {
  const urgency = urgencyOf(line);
  return {
    urgency: urgencies.indexOf(urgency) > urgencies.indexOf(before.urgency) ? urgency : before.urgency,
    forged: before.forged || (urgency === 'critical' && forges(line.cause)),
  };
}

/** The inventory's labels and the site. Alertmanager refuses a whole alert for one bad name, and producers may send any. */
export function routingLabelsOf({ labels, site }: Alert): Record<string, string> {
  const valid = Object.entries(labels).filter(([name]) => /^[a-z]\w*$/i.test(name));
  return { ...Object.fromEntries(valid), ...(site && { site }) };
}

function listOf(names: string[]): string {
  const unlisted = names.length - maxListed;
  return names.slice(0, maxListed).join(', ') + (unlisted > 0 ? ` and ${unlisted} more` : '');
}

function annotationsOf(line: Alert, runbookUrl: string | null): Record<string, string> {
  const { devices, sites, area } = line;
  return {
    summary: line.summary,
    description: `${certaintyOf(line)} ${firstStepOf(line)}`,
    cause: causeName(line.cause),
    verdict: line.severity,
    affects: line.affects.join(', '),
    devices: listOf(devices),
    ...(sites?.length > 0 && { sites: listOf(sites) }),
    ...(area && {
      area: `${Math.round(area.radiusM)} m around ${area.latitudeDeg.toFixed(4)}, ${area.longitudeDeg.toFixed(4)}`,
    }),
    ...(line.missingDetectors.length > 0 && { missing_detectors: line.missingDetectors.join(', ') }),
    ...(runbookUrl && { runbook_url: runbookUrl }),
  };
}

export function describe(line: Alert, bases: LinkBases): Omit<Postable, 'labels'> {
  const { consoleUrl, runbookUrl } = linksOf(line, bases);
  return { annotations: annotationsOf(line, runbookUrl), generatorURL: consoleUrl ?? undefined };
}

export function labelsOf(line: Alert, { urgency, forged }: Standing, routing: Postable['labels']): Postable['labels'] {
  const shared = { ...routing, severity: urgency, alert_id: line.id };
  if (line.scope === 'device') return { ...shared, alertname: 'GnssDevice', device: line.devices[0] };
  return { ...shared, alertname: 'GnssIncident', scope: line.scope, ...(forged && { forged: 'true' }) };
}

/**
 * Inhibition needs a label that is equal on both sides, and a device's labels must not change when it joins an
 * incident, so an incident brings one marker for each member that it claims.
 */
export function markerOf(incident: Alert, urgency: Severity, device: string): Postable {
  return {
    labels: { severity: urgency, alert_id: incident.id, alertname: 'GnssIncidentMember', device },
    annotations: {},
  };
}
