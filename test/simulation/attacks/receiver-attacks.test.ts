import { expect, it } from 'vitest';
import { distanceM, moved, speedOfLightMps } from '../../../src/domain/geodesy.ts';
import { wavelengthM } from '../../../src/domain/signals.ts';
import { injectAttack, receiverAttacks } from '../../../src/simulation/attacks/receiver-attacks.ts';
import { simulateReceiver } from '../../../src/simulation/receiver/receiver.ts';
import { epochsOf } from '../../support/epochs.ts';

const position = { latitudeDeg: 48, longitudeDeg: 11, altitudeM: 500 };
const clean = [...simulateReceiver({ position, durationS: 120 })];
const before = epochsOf(clean);
const after = (attack) => epochsOf(injectAttack(clean, { startS: 10, ...attack }));

function changeAt(timeS, epochs) {
  const [was, now] = [before[timeS].signals[0], epochs[timeS].signals[0]];
  return {
    codeM: now.pseudorangeM - was.pseudorangeM,
    carrierM: (now.carrierPhaseCycles - was.carrierPhaseCycles) * wavelengthM(was),
    rateMps: (was.dopplerHz - now.dopplerHz) * wavelengthM(was),
  };
}

it.each(Object.keys(receiverAttacks))('%s changes nothing before its start, nor the originals', (kind) => {
  const copy = structuredClone(clean);
  const attacked = [...injectAttack(clean, { kind, startS: 10 })];
  const first = clean.findIndex(({ epoch }) => epoch === before[10]);
  expect(attacked.slice(0, first)).toEqual(clean.slice(0, first));
  expect(attacked.at(-1)).not.toEqual(clean.at(-1));
  expect(clean).toEqual(copy);
});

it('pushes the code alone, and pulls code, carrier and Doppler together', () => {
  const pushedM = 40e-9 * speedOfLightMps;
  expect(changeAt(20, after({ kind: 'code-push' }))).toEqual({
    codeM: expect.closeTo(pushedM),
    carrierM: 0,
    rateMps: 0,
  });
  expect(changeAt(20, after({ kind: 'time-pull', size: 4 }))).toEqual({
    codeM: expect.closeTo(pushedM),
    carrierM: expect.closeTo(pushedM),
    rateMps: expect.closeTo(pushedM / 10),
  });
});

it('gives the ranges that a receiver at the false position would have', () => {
  const there = { ...position, ...moved(position, 0, 500) };
  const expected = epochsOf(simulateReceiver({ position: there, durationS: 15 }))[12];
  const forged = after({ kind: 'position-step', bearingDeg: 90 })[12];
  expect(distanceM(forged.fix, expected.fix)).toBeLessThan(0.1);
  expect(forged.signals.map(({ pseudorangeM }) => pseudorangeM)).toEqual(
    expected.signals.map(({ pseudorangeM }) => expect.closeTo(pseudorangeM, 0)),
  );
});

it('jams weak signals away first, and turns the gain down', () => {
  const jammed = after({ kind: 'jamming', size: 16 })[20];
  expect(jammed.signals.length).toBeLessThan(before[20].signals.length);
  expect(jammed.signals.map(({ cn0DbHz }) => cn0DbHz + 16)).toEqual(
    before[20].signals.map(({ cn0DbHz }) => cn0DbHz).filter((level) => level >= 40),
  );
  expect(jammed.health.frontEnds[0].agcPercent).toBeLessThan(before[20].health.frontEnds[0].agcPercent - 10);
  expect(after({ kind: 'jamming', size: 40 })[20]).toMatchObject({ fix: null, fixLost: true, signalsLost: true });
});

it('loses the signals before meaconing, and restarts their locks', () => {
  const epochs = after({ kind: 'meaconing' });
  expect(epochs[14]).toMatchObject({ signals: [], fixLost: true, clockBiasS: null });
  expect(epochs[15].signals[0]).toMatchObject({ slipped: true, lockTimeS: 0 });
  expect(epochs[18].signals[0]).toMatchObject({ slipped: false, lockTimeS: 3 });
  expect(changeAt(18, epochs).codeM).toBeCloseTo(299.79, 1);
});

it('a drag leads the fix away at its speed', () => {
  const drag = { kind: 'position-drag', startS: 10, endS: 100 };
  expect(distanceM(before[50].fix, after(drag)[50].fix)).toBeCloseTo(20, 1);
});
