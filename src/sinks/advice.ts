import type { Alert, Cause, DeviceKind } from '../domain/records.ts';
import { measureOf } from './measures.ts';

/** `mixed` is for an incident with devices of both kinds. */
type ByKind = Record<DeviceKind | 'mixed', string>;

const withoutGnss: ByKind = {
  receiver: 'Put clocks that follow it in holdover',
  vehicle: 'Change to a mode without GNSS, and do not use return-to-home',
  mixed: 'Put clocks in holdover, and steer vehicles without GNSS',
};
const backups: ByKind = {
  receiver: 'holdover or another source',
  vehicle: 'navigation without GNSS',
  mixed: 'holdover or backup navigation',
};
const losses: ByKind = {
  receiver: 'Check the sky view, the antenna and its cable',
  vehicle: 'Be ready to steer without GNSS, and move to open sky',
  mixed: 'Check the sky view and the antennas',
};

/** The first step for the person paged. docs/runbook.md has the rest. */
const firstSteps: Record<Cause, (kind: keyof ByKind) => string> = {
  spoofing: (kind) => `Stop using its time and position. ${withoutGnss[kind]}. Do not restart it.`,
  meaconing: (kind) => `Stop using its time and position. ${withoutGnss[kind]}. Look for a GNSS repeater nearby.`,
  jamming: (kind) => `Check that ${backups[kind]} has taken over. Doubt the first fix after it ends.`,
  signal_loss: (kind) => `${losses[kind]}. Nothing shows interference so far.`,
  position_fault: (kind) =>
    `Stop using its position. ${kind === 'vehicle' ? withoutGnss.vehicle : 'Compare with a neighbour, and ask whether the antenna was moved'}.`,
  time_fault: (kind) =>
    kind === 'vehicle'
      ? 'Doubt the times in its log, and watch its position.'
      : 'Take it out of time distribution. Compare it with an independent clock.',
  silent: () => 'Check its power and its link. It is not monitored until it sends again.',
  id_clash: () => 'Give each sender its own id. Until then, believe no verdict on this one.',
  maintenance: () => 'Nothing. It is untrusted and pages nobody until the window ends.',
};

const sharedSteps = {
  area: 'Treat all GNSS in this area as affected.',
  constellation: "Check the constellation's service notices, and switch receivers to the other constellations.",
};

export function firstStepOf({ state, kind, cause, scope, severity }: Alert): string {
  if (state === 'resolved') return 'Nothing more: this alert has ended.';
  if (severity === 'info' && cause !== 'maintenance')
    return 'Nothing yet. Look at it in working hours if it keeps coming back.';
  const step = firstSteps[cause](kind ?? 'mixed');
  return scope === 'device' ? step : `${sharedSteps[scope]} ${step}`;
}

const maxNamed = 3;

/** How sure the alert is, and what was measured against what. */
export function certaintyOf({ severity, scope, evidence, cause }: Alert): string {
  if (cause === 'maintenance') return 'Planned: an operator has announced it.';
  if (scope !== 'device') return 'Confirmed: separate devices show it at the same time.';
  if (severity === 'info') return "Unconfirmed: only the receiver's own flag says so.";
  // That an attacked device has fallen silent is no evidence of the attack.
  const measured = evidence
    .filter((vote) => vote.weight !== 'flag' && (vote.cause !== 'silent' || cause === 'silent'))
    .map((vote) => measureOf(vote.detector)[1]);
  const all = [...new Set(measured)];
  const rest = all.length > maxNamed ? [`and ${all.length - maxNamed} more`] : [];
  return `${severity === 'critical' ? 'Confirmed' : 'Likely'}. Measured: ${[...all.slice(0, maxNamed), ...rest].join('; ')}.`;
}
