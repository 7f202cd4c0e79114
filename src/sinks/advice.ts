import type { Alert, Cause } from '../domain/records.ts';

/** The first step for the person paged. docs/runbook.md has the rest. */
const firstSteps: Record<Cause, string> = {
  spoofing: 'Stop using its time and position. Put clocks in holdover; fly or drive without GNSS. Do not restart it.',
  meaconing: 'Stop using its time and position. Put clocks in holdover, and look for a GNSS repeater nearby.',
  jamming: 'Check that holdover or backup navigation has taken over. Doubt the first fix after it ends.',
  signal_loss: 'Check the sky view, the antenna and its cable. Nothing shows interference so far.',
  position_fault: 'Stop using its position. Compare with a neighbour, and ask whether the antenna was moved.',
  time_fault: 'Take it out of time distribution. Compare it with an independent clock.',
  silent: 'Check its power and its link. It is not monitored until it sends again.',
  id_clash: 'Give each sender its own id. Until then, believe no verdict on this one.',
};

const sharedSteps = {
  area: 'Treat all GNSS in this area as affected.',
  constellation: "Check the constellation's service notices, and switch receivers to the other constellations.",
};

export function firstStepOf({ cause, scope, severity }: Pick<Alert, 'cause' | 'scope' | 'severity'>): string {
  if (severity === 'info') return 'Nothing yet. Look at it in working hours if it keeps coming back.';
  return scope === 'device' ? firstSteps[cause] : `${sharedSteps[scope]} ${firstSteps[cause]}`;
}

/** How sure the alert is, in words. */
export function certaintyOf({ severity, scope, evidence }: Alert): string {
  if (scope !== 'device') return 'Confirmed: separate devices show it at the same time.';
  if (severity === 'info') return "Unconfirmed: only the receiver's own flag says so.";
  const detectors = [...new Set(evidence.filter((vote) => vote.weight !== 'flag').map((vote) => vote.detector))];
  const basis =
    detectors.length === 1
      ? `one detector shows it (${detectors[0]})`
      : `${detectors.length} detectors show it (${detectors.join(', ')})`;
  return `${severity === 'critical' ? 'Confirmed' : 'Likely'}: ${basis}.`;
}
