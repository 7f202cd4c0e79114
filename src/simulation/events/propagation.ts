// The ionosphere, and reflections.
import type { Signal } from '../../domain/records.ts';
import { chipM, track } from '../attacks/correlator.ts';
import { carrierLengthM } from '../attacks/distorter.ts';
import type { SignalChange } from '../attacks/distortion.ts';
import type { EventDefinition } from './definition.ts';
import { each, envelope, patch } from './shapes.ts';

const l1WavelengthM = 0.1903;

/** The ionosphere delays the code as much as it advances the carrier, and lower frequencies more. */
function ionospheric(signal: Signal, delayM: number, rateMps: number): SignalChange {
  const scale = ((carrierLengthM(signal) ?? l1WavelengthM) / l1WavelengthM) ** 2;
  return { codeM: scale * delayM, carrierM: -scale * delayM, rateMps: -scale * rateMps };
}

export const propagation = {
  scintillation: {
    doc: 'signals through one part of the ionosphere twinkle',
    unit: 'S4',
    size: [0.2, 0.9],
    lengthS: [300, 3600],
    course(index, lengthS, random) {
      const inside = patch(random, random.uniform(25, 55));
      return {
        at: (sinceS, scene) => ({
          changeOf(signal) {
            const depth = index * envelope(sinceS, lengthS, lengthS / 5) * inside(signal, scene);
            if (depth === 0) return null;
            // A direct ray plus a scattered one, with the mean power unchanged.
            const real = Math.sqrt(1 - depth ** 2 / 2) + random.normal(0, depth / 2);
            const imaginary = random.normal(0, depth / 2);
            const carrierM = (Math.atan2(imaginary, real) / (2 * Math.PI)) * (carrierLengthM(signal) ?? 0);
            const power = real ** 2 + imaginary ** 2;
            return { gainDb: 10 * Math.log10(power), carrierM, slipCycles: power < 0.05 ? random.pick([-1, 1]) : 0 };
          },
        }),
      };
    },
  },
  'ionospheric-wave': {
    doc: 'a travelling ionospheric disturbance',
    unit: 'm',
    size: [0.05, 1.5],
    lengthS: [1200, 5400],
    course(amplitudeM, lengthS, random) {
      const radps = (2 * Math.PI) / random.uniform(600, 2400);
      const headingRad = random.uniform(0, 2 * Math.PI);
      // The shell's height over the wave's length.
      const radPerSlope = (2 * Math.PI * 350) / random.uniform(150, 1000);
      return {
        at: (sinceS, scene) => ({
          changeOf(signal) {
            const { east, north, up } = scene.lineOfSight(signal.satellite);
            const slant = 1 / Math.sqrt(1 - 0.9 * (1 - up * up));
            const rad =
              radps * sinceS - radPerSlope * slant * (east * Math.sin(headingRad) + north * Math.cos(headingRad));
            const sizeM = amplitudeM * slant * envelope(sinceS, lengthS, lengthS / 3);
            return ionospheric(signal, sizeM * Math.sin(rad), sizeM * radps * Math.cos(rad));
          },
        }),
      };
    },
  },
  multipath: {
    doc: 'a lorry or a wet roof reflects the signals of one side',
    unit: 'of the direct amplitude',
    size: [0.1, 0.6],
    lengthS: [20, 900],
    course(amplitude, lengthS, random) {
      const inside = patch(random, random.uniform(25, 45));
      const path = each('satellite', random, (own) => [own.logUniform(2, 40), own.logUniform(0.001, 0.02)]);
      return {
        at: (sinceS, scene) => ({
          changeOf(signal) {
            const share = envelope(sinceS, lengthS, 5) * inside(signal, scene);
            if (share === 0) return null;
            const [detourM, rateMps] = path(signal);
            const mPerRad = (carrierLengthM(signal) ?? l1WavelengthM) / (2 * Math.PI);
            const phaseRad = (detourM + rateMps * sinceS) / mPerRad;
            const tracked = track({ amplitude: amplitude * share, delayChips: detourM / chipM(signal), phaseRad }, 0.1);
            return {
              gainDb: 10 * Math.log10(tracked.power),
              codeM: tracked.codeErrorChips * chipM(signal),
              carrierM: tracked.phaseErrorRad * mPerRad,
            };
          },
        }),
      };
    },
  },
} satisfies Record<string, EventDefinition>;
