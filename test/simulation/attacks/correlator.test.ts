import fc from 'fast-check';
import { expect, it } from 'vitest';
import { track, trackBeating } from '../../../src/simulation/attacks/correlator.ts';

const between = (min, max) => fc.double({ min, max, noNaN: true });
const echoes = fc.record({ amplitude: between(0, 0.95), delayChips: between(-2, 2), phaseRad: between(-7, 7) });
const spacings = fc.constantFrom(0.1, 0.2, 0.5, 1);
const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns: 500 });

it('stays within the multipath envelope, in code, power and phase', () => {
  holds(echoes, spacings, (echo, spacing) => {
    const { codeErrorChips, power, phaseErrorRad } = track(echo, spacing);
    expect(Math.abs(codeErrorChips)).toBeLessThanOrEqual((echo.amplitude * spacing) / 2 + 1e-3);
    expect(power).toBeLessThanOrEqual((1 + echo.amplitude) ** 2 + 1e-9);
    expect(Math.abs(phaseErrorRad)).toBeLessThan(Math.PI / 2);
  });
});

it('gives the phasor sum when the codes are aligned', () => {
  holds(echoes, spacings, ({ amplitude, phaseRad }, spacing) => {
    const tracked = track({ amplitude, phaseRad, delayChips: 0 }, spacing);
    expect(tracked.codeErrorChips).toBeCloseTo(0, 3);
    expect(tracked.power).toBeCloseTo(1 + amplitude ** 2 + 2 * amplitude * Math.cos(phaseRad), 3);
  });
});

it('errs toward a near echo in phase, and away from one in antiphase, as the textbook formula says', () => {
  holds(between(0.05, 0.6), between(0.001, 0.015), fc.constantFrom(1, -1), (amplitude, delayChips, sign) => {
    const { codeErrorChips } = track({ amplitude, delayChips, phaseRad: sign > 0 ? 0 : Math.PI }, 0.1);
    expect(codeErrorChips).toBeCloseTo((sign * amplitude * delayChips) / (1 + sign * amplitude), 4);
  });
});

it('does not feel an echo that lies beyond its correlators', () => {
  holds(echoes, spacings, (echo, spacing) => {
    const far = { ...echo, delayChips: 1 + spacing / 2 + Math.abs(echo.delayChips) };
    expect(track(far, spacing)).toEqual({ codeErrorChips: 0, power: 1, phaseErrorRad: 0 });
  });
});

it('adds the powers of signals that beat faster than it averages', () => {
  holds(echoes, ({ amplitude, phaseRad }) => {
    const { power } = trackBeating({ amplitude, phaseRad, delayChips: 0 }, 1.5, 1, 0.1);
    expect(power).toBeCloseTo(1 + amplitude ** 2, 2);
  });
});
