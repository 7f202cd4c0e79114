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
export const memberAlertName = 'GnssIncidentMember';
const maxListedDevices = 100;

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

/** Alertmanager refuses a whole alert for one bad name, and producers on Kafka may send any. */
function validLabels({ labels }: Alert): Record<string, string> {
  return Object.fromEntries(Object.entries(labels).filter(([name]) => /^[a-z]\w*$/i.test(name)));
}

function annotationsOf(line: Alert, runbookUrl: string | null): Record<string, string> {
  const { devices, area } = line;
  const unlisted = devices.length - maxListedDevices;
  return {
    summary: line.summary,
    description: `${certaintyOf(line)} ${firstStepOf(line)}`,
    cause: causeName(line.cause),
    verdict: line.severity,
    affects: line.affects.join(', '),
    devices: devices.slice(0, maxListedDevices).join(', ') + (unlisted > 0 ? ` and ${unlisted} more` : ''),
    ...(area && {
      area: `${Math.round(area.radiusM)} m around ${area.latitudeDeg.toFixed(4)}, ${area.longitudeDeg.toFixed(4)}`,
    }),
    ...(line.missingDetectors.length > 0 && { missing_detectors: line.missingDetectors.join(', ') }),
    ...(runbookUrl && { runbook_url: runbookUrl }),
  };
}

/**
 * What stands for an open alert in Alertmanager. Inhibition needs a label that is equal on both sides, and a device's
 * labels must not change when it joins an incident, so an incident brings one marker for each of its members.
 */
export function postablesOf(line: Alert, { urgency, forged }: Standing, bases: LinkBases): Postable[] {
  const { consoleUrl, runbookUrl } = linksOf(line, bases);
  const shared = { severity: urgency, alert_id: line.id };
  const described = { annotations: annotationsOf(line, runbookUrl), generatorURL: consoleUrl ?? undefined };
  if (line.scope === 'device') {
    const own = { alertname: 'GnssDevice', device: line.devices[0], ...(line.site && { site: line.site }) };
    return [{ labels: { ...validLabels(line), ...shared, ...own }, ...described }];
  }
  return [
    {
      labels: { ...shared, alertname: 'GnssIncident', scope: line.scope, ...(forged && { forged: 'true' }) },
      ...described,
    },
    ...line.devices.map((device) => ({ labels: { ...shared, alertname: memberAlertName, device }, annotations: {} })),
  ];
}
