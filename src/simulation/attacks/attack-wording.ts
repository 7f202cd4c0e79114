import type { DrawnAttack } from './attack-generator.ts';
import type { Capture, CarrierPlan, Forgery, Selection } from './forgery.ts';
import type { Jamming } from './jamming.ts';
import type { Pull } from './pull.ts';

function selectionText(signals: Selection): string {
  if (signals.of === 'satellites') return signals.satellites.join('+');
  return signals.of === 'all' ? 'all' : signals.of === 'band' ? signals.band : `${signals.letter} only`;
}

function captureText(capture: Capture): string {
  if (capture.by === 'loss') return `loss ${capture.lossS} s`;
  return capture.by === 'lift-off' ? `lift-off ${capture.beatHz} Hz` : 'nulling';
}

function carrierText({ follows, changesAfterS }: CarrierPlan): string {
  return `carrier ${follows ? 'follows' : 'stays'}${changesAfterS === null ? '' : ` for ${changesAfterS} s`}`;
}

function pullText({ timeNs, positionM, shape, stairs, waitS, riseS, ending }: Pull): string {
  const size = [timeNs && `${timeNs} ns`, positionM && `${positionM} m`].filter(Boolean).join(' and ');
  const course = shape === 'step' ? 'step' : `${shape === 'stairs' ? `${stairs} stairs` : shape} over ${riseS} s`;
  return `after ${waitS} s ${course} to ${size}, ${ending}`;
}

function forgeryParts({ signals, jamFirst, power, capture, carrier, pull }: Forgery): string[] {
  const fadeIn = power.fadeInS > 0 ? ` over ${power.fadeInS} s` : '';
  return [
    selectionText(signals),
    ...(jamFirst ? [`jam ${jamFirst.powerDb} dB for ${jamFirst.lengthS} s`] : []),
    `${power.advantageDb} dB ${power.shape}${fadeIn}`,
    captureText(capture),
    carrierText(carrier),
    pullText(pull),
  ];
}

function jammingParts({ band, powerDb, course }: Jamming): string[] {
  const parts = [band ?? 'all bands', `${powerDb} dB`];
  if (course.shape === 'pulsed') parts.push(`${course.onS} s on, ${course.offS} s off`);
  if (course.shape === 'ramped') parts.push(`${course.dbPerMinute} dB/min`);
  if (course.shape === 'passing') parts.push(`nearest after ${course.nearestAfterS} s, for ${course.passingS} s`);
  return parts;
}

/** On one line. */
export function describeAttack(attack: DrawnAttack): string {
  const parts = attack.cause === 'jamming' ? jammingParts(attack) : forgeryParts(attack);
  const span = attack.endS === null ? `from ${attack.startS} s` : `${attack.startS}-${attack.endS} s`;
  return `${attack.family} ${span}: ${parts.join('; ')}`;
}
