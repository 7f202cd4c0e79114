import { radPerDeg } from '../../domain/geodesy.ts';
import { type Random, randomFor } from '../../domain/random.ts';
import type { Signal } from '../../domain/records.ts';
import { clamp } from '../../domain/statistics.ts';
import { chipM, track } from './correlator.ts';
import { carrierLengthM } from './distorter.ts';
import type { Distortion, Scene, SignalChange } from './distortion.ts';
import { staleLeapSeconds } from './innocent-events.ts';
import { SignalMap } from './signal-map.ts';

/** What stays when an event is over. */
export interface Aftermath {
  antennaGainDb?: number;
  cn0GainDb?: number;
  clockShiftS?: number;
}

export interface Course {
  at(sinceS: number, scene: Scene): Distortion;
  aftermath?: Aftermath;
}

export interface EventDefinition {
  doc: string;
  unit: string;
  size: [least: number, most: number];
  lengthS: [least: number, most: number];
  /** What the receiver must be or do for it to happen. */
  needs?: 'rest' | 'motion' | 'crystal' | 'start';
  course(size: number, lengthS: number, random: Random): Course;
}

const l1WavelengthM = 0.1903;
const lost: SignalChange = { lost: true };

/** From 0 up to 1 and back, with smooth edges of the given lengths. */
function envelope(sinceS: number, lengthS: number, riseS: number, fallS = riseS): number {
  return Math.sin((Math.PI / 2) * clamp(Math.min(sinceS / riseS, (lengthS - sinceS) / fallS), 0, 1)) ** 2;
}

/** Gives each satellite, or each signal, a value of its own that stays the same. */
function each<T>(of: 'satellite' | 'signal', random: Random, draw: (own: Random) => T): (signal: Signal) => T {
  const seed = random.integer(1e6);
  const values = new SignalMap<T>();
  return (signal) =>
    values.ensure(signal, () => draw(randomFor(signal.satellite + (of === 'signal' ? signal.code : ''), seed)));
}

/** Smooth noise of unit variance that changes over about `periodS`. */
function ripple(random: Random, periodS: number): (timeS: number) => number {
  const waves = [0.37, 1, 2.3].map((share) => [(share * random.uniform(4, 8)) / periodS, random.uniform(0, 7)]);
  return (timeS) => 0.82 * waves.reduce((sum, [radps, rad]) => sum + Math.sin(radps * timeS + rad), 0);
}

/** How far a satellite lies inside a patch of the sky: 0 outside, 1 well inside. */
function patch(random: Random, radiusDeg: number): (signal: Signal, scene: Scene, turnRad?: number) => number {
  const azimuthRad = random.uniform(0, 2 * Math.PI);
  const elevationRad = random.uniform(10, 60) * radPerDeg;
  return ({ satellite }, scene, turnRad = 0) => {
    const { east, north, up } = scene.lineOfSight(satellite);
    const level = east * Math.sin(azimuthRad + turnRad) + north * Math.cos(azimuthRad + turnRad);
    const awayDeg = Math.acos(clamp(level * Math.cos(elevationRad) + up * Math.sin(elevationRad), -1, 1)) / radPerDeg;
    return clamp((radiusDeg - awayDeg) / 15, 0, 1);
  };
}

/** A weakened signal has come around an edge or through something, which lengthens its path a little. */
function shadowed(lossDb: number, wobble: number): SignalChange {
  return {
    gainDb: -lossDb * Math.max(0, 1 + 0.15 * wobble),
    codeM: 0.08 * lossDb * (1 + wobble),
    carrierM: 0.001 * lossDb,
  };
}

function obstruction(radiusDeg: [number, number], edgeS: number, turnRadps: number): EventDefinition['course'] {
  return (lossDb, lengthS, random) => {
    const inside = patch(random, random.uniform(...radiusDeg));
    const wobble = each('signal', random, (own) => ripple(own, 4 * edgeS));
    const turn = random.uniform(-1, 1) * turnRadps;
    return {
      at: (sinceS, scene) => ({
        changeOf: (signal) =>
          shadowed(
            lossDb * envelope(sinceS, lengthS, edgeS) * inside(signal, scene, turn * sinceS),
            wobble(signal)(sinceS),
          ),
      }),
    };
  };
}

/** Something on the antenna, thicker toward some satellites than toward others. */
function cover(edges: (lengthS: number) => [riseS: number, fallS: number], least: number): EventDefinition['course'] {
  return (lossDb, lengthS, random) => {
    const share = each('satellite', random, (own) => own.uniform(least, 1));
    return {
      at(sinceS) {
        const depthDb = lossDb * envelope(sinceS, lengthS, ...edges(lengthS));
        return {
          changeOf: (signal) => ({ gainDb: -depthDb * share(signal), carrierM: 0.003 * depthDb * share(signal) }),
        };
      },
    };
  };
}

/** The ionosphere delays the code as much as it advances the carrier, and lower frequencies more. */
function ionospheric(signal: Signal, delayM: number, rateMps: number): SignalChange {
  const scale = ((carrierLengthM(signal) ?? l1WavelengthM) / l1WavelengthM) ** 2;
  return { codeM: scale * delayM, carrierM: -scale * delayM, rateMps: -scale * rateMps };
}

function slips(flagged: boolean): EventDefinition['course'] {
  return (cycles, lengthS, random) => {
    const share = random.uniform(0.05, flagged ? 1 : 0.3);
    const slip = each('signal', random, (own) => ({
      atS: own.chance(share) ? own.uniform(0, lengthS) : Number.POSITIVE_INFINITY,
      cycles: (own.pick([-1, 1]) * Math.ceil(2 * own.uniform(0, cycles))) / 2,
    }));
    return {
      at: (sinceS) => ({
        changeOf(signal) {
          const own = slip(signal);
          if (sinceS < own.atS) return null;
          own.atS = Number.POSITIVE_INFINITY;
          return { slipCycles: own.cycles, flagged };
        },
      }),
    };
  };
}

/** No signal until `untilS`; the channels then find theirs one by one, by the end. */
function reacquiring(random: Random, untilS: number, lengthS: number): (sinceS: number) => Distortion {
  const foundS = each('satellite', random, (own) => own.uniform(untilS, lengthS));
  return (sinceS) =>
    sinceS < untilS ? { lost: true } : { changeOf: (signal) => (sinceS < foundS(signal) ? lost : null) };
}

const definitions = {
  person: {
    doc: 'someone stands by the antenna',
    unit: 'dB',
    size: [5, 20],
    lengthS: [5, 300],
    needs: 'rest',
    course: obstruction([35, 70], 2, 0.02),
  },
  crane: {
    doc: 'a jib swings through the sky',
    unit: 'dB',
    size: [4, 15],
    lengthS: [60, 1800],
    needs: 'rest',
    course: obstruction([20, 35], 10, 0.03),
  },
  bird: {
    doc: 'a bird sits on the antenna',
    unit: 'dB',
    size: [3, 12],
    lengthS: [3, 240],
    needs: 'rest',
    course: obstruction([50, 85], 1, 0.1),
  },
  cover: {
    doc: 'something lies unevenly on the antenna',
    unit: 'dB',
    size: [6, 25],
    lengthS: [20, 900],
    course: cover(() => [3, 2], 0.1),
  },
  snow: {
    doc: 'snow builds up, and slides off',
    unit: 'dB',
    size: [2, 9],
    lengthS: [3600, 14_400],
    needs: 'rest',
    course: cover((lengthS) => [0.8 * lengthS, 2], 0.4),
  },
  rain: {
    doc: 'water on the radome',
    unit: 'dB',
    size: [0.5, 2.5],
    lengthS: [300, 5400],
    course: cover((lengthS) => [0.3 * lengthS, 0.5 * lengthS], 0.6),
  },
  tunnel: {
    doc: 'no signal, and a few seconds to find them again',
    unit: 's',
    size: [1, 8],
    lengthS: [10, 240],
    needs: 'motion',
    course(searchS, lengthS, random) {
      const inside = reacquiring(random, Math.max(1, lengthS - searchS), lengthS);
      const portalDb = each('satellite', random, (own) => own.uniform(3, 30));
      return { at: (sinceS) => (sinceS < 1 ? { fadeDb: portalDb } : inside(sinceS)) };
    },
  },
  bridge: {
    doc: 'a bridge passes overhead',
    unit: 'dB',
    size: [12, 35],
    lengthS: [2, 6],
    needs: 'motion',
    course: cover((lengthS) => [lengthS / 3, lengthS / 3], 0.2),
  },
  'street-canyon': {
    doc: 'houses hide low satellites, which arrive by reflection',
    unit: 'm',
    size: [5, 60],
    lengthS: [30, 600],
    needs: 'motion',
    course(detourM, lengthS, random) {
      const streetRad = random.uniform(0, Math.PI);
      const steepness = random.uniform(0.5, 2.5);
      const roofs = each('satellite', random, (own) => ripple(own, 25));
      const wobble = each('signal', random, (own) => ripple(own, 4));
      return {
        at: (sinceS, scene) => ({
          changeOf(signal) {
            const { east, north, up } = scene.lineOfSight(signal.satellite);
            const across = Math.abs(east * Math.cos(streetRad) - north * Math.sin(streetRad));
            const roof = steepness * across * (1 + 0.4 * roofs(signal)(sinceS)) * envelope(sinceS, lengthS, 5);
            const hidden = clamp(4 * (roof - up), 0, 1);
            const own = wobble(signal)(sinceS);
            return { gainDb: -hidden * (15 + 4 * own), codeM: hidden * detourM * across, rateMps: 0.3 * hidden * own };
          },
        }),
      };
    },
  },
  trees: {
    doc: 'foliage makes each signal flicker',
    unit: 'dB',
    size: [3, 12],
    lengthS: [10, 400],
    needs: 'motion',
    course(lossDb, lengthS, random) {
      const leaves = each('satellite', random, (own) => ripple(own, 5));
      const wobble = each('signal', random, (own) => ripple(own, 2));
      return {
        at: (sinceS) => ({
          changeOf: (signal) =>
            shadowed(
              lossDb * envelope(sinceS, lengthS, 3) * Math.max(0, 1 + 0.7 * leaves(signal)(sinceS)),
              wobble(signal)(sinceS),
            ),
        }),
      };
    },
  },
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
  'flagged-slips': {
    doc: 'cycle slips that the receiver reports',
    unit: 'cycles',
    size: [1, 10_000],
    lengthS: [1, 60],
    course: slips(true),
  },
  'unflagged-slips': {
    doc: 'cycle slips that it does not notice',
    unit: 'cycles',
    size: [1, 50],
    lengthS: [5, 120],
    course: slips(false),
  },
  'clock-reset': {
    doc: 'the receiver steps its clock by whole milliseconds',
    unit: 'ms',
    size: [0.6, 2],
    lengthS: [1, 1],
    needs: 'crystal',
    course(sizeMs, _, random) {
      const clockShiftS = random.pick([-1e-3, 1e-3]) * Math.max(1, Math.round(sizeMs));
      return { at: () => ({ clockShiftS, clockReset: true }), aftermath: { clockShiftS } };
    },
  },
  restart: {
    doc: 'the receiver is silent, searches, and may set its clock anew',
    unit: 'ms',
    size: [0.01, 0.5],
    lengthS: [30, 180],
    course(biasMs, lengthS, random) {
      const shiftS = random.pick([-1e-3, 1e-3]) * biasMs;
      const searching = reacquiring(random, 0.85 * lengthS, lengthS);
      const aftermath = { clockShiftS: 0 };
      return {
        at(sinceS, { reportsClock }) {
          // On a feed that cannot say that it set its clock, another bias would be the same as meaconing.
          const clockReset = reportsClock && aftermath.clockShiftS === 0;
          if (clockReset) aftermath.clockShiftS = shiftS;
          return { ...searching(sinceS), ...aftermath, clockReset, silent: sinceS < 0.6 * lengthS };
        },
        aftermath,
      };
    },
  },
  'antenna-work': {
    doc: 'an outage, and then another gain in the same place',
    unit: 'dB',
    size: [2, 12],
    lengthS: [20, 900],
    needs: 'rest',
    course(sizeDb, lengthS, random) {
      const antennaGainDb = random.pick([-1, 1]) * sizeDb;
      // Gain ahead of the receiver lifts signal and noise alike, so C/N0 changes less.
      const cn0GainDb = antennaGainDb * random.uniform(0.1, 0.6);
      return {
        at: (sinceS) => ({ lost: true, antennaGainDb: sinceS < lengthS - 3 ? -20 : antennaGainDb }),
        aftermath: { antennaGainDb, cn0GainDb },
      };
    },
  },
  'warming-oscillator': {
    doc: "the crystal's frequency follows a spell of warmth",
    unit: 'ns/s',
    size: [2, 30],
    lengthS: [900, 3600],
    needs: 'crystal',
    course(sizeNsps, lengthS, random) {
      const meanSps = (random.pick([-1e-9, 1e-9]) * sizeNsps) / 2;
      const radps = (2 * Math.PI) / lengthS;
      return {
        at: (sinceS) => ({
          clockShiftS: meanSps * (sinceS - Math.sin(radps * sinceS) / radps),
          clockShiftRateSps: meanSps * (1 - Math.cos(radps * sinceS)),
        }),
        aftermath: { clockShiftS: meanSps * lengthS },
      };
    },
  },
  'flex-power': {
    doc: 'the newer GPS satellites move power to their P(Y) code',
    unit: 'dB',
    size: [4, 11],
    lengthS: [600, 14_400],
    course(gainDb, _, random) {
      const able = each('satellite', random, (own) => own.chance(0.6));
      const civilDb = random.pick([0, 2.5, -2]);
      function changeOf(signal: Signal): SignalChange | null {
        if (signal.satellite[0] !== 'G' || !able(signal)) return null;
        return { gainDb: 'PWY'.includes(signal.code[1]) ? gainDb : signal.code === '1C' ? civilDb : 0 };
      }
      return { at: () => ({ changeOf }) };
    },
  },
  'noisy-cable': {
    doc: 'a spur raises the jamming indicator, with no effect on reception',
    unit: 'of 255',
    size: [20, 150],
    lengthS: [10, 3600],
    course: (indicatorRise) => ({ at: () => ({ indicatorRise }) }),
  },
  'gain-drift': {
    doc: "the amplifier's gain follows the temperature",
    unit: 'dB',
    size: [0.5, 4],
    lengthS: [1800, 14_400],
    course(sizeDb, lengthS, random) {
      const peakDb = random.pick([-1, 1]) * sizeDb;
      return {
        at(sinceS) {
          const antennaGainDb = peakDb * envelope(sinceS, lengthS, lengthS / 2);
          const change = { gainDb: 0.2 * antennaGainDb };
          return { antennaGainDb, changeOf: () => change };
        },
      };
    },
  },
  'constellation-off': {
    doc: 'one constellation is switched off',
    unit: '',
    size: [1, 1],
    lengthS: [30, 7200],
    course(_size, _lengthS, random) {
      let letter: string | undefined;
      return {
        at(_, { signals }) {
          letter ??= random.pick(signals)?.satellite[0];
          return { changeOf: ({ satellite }) => (satellite[0] === letter ? lost : null) };
        },
      };
    },
  },
  'lost-epochs': {
    doc: 'the link drops epochs',
    unit: 'of all',
    size: [0.05, 1],
    lengthS: [3, 300],
    course: (share, _, random) => ({ at: () => ({ silent: random.chance(share) }) }),
  },
  'stale-leap-seconds': {
    doc: 'firmware starts with an old count of leap seconds',
    unit: 's',
    size: [1, 3],
    lengthS: [20, 750],
    needs: 'start',
    course: (sizeS) => ({ at: () => staleLeapSeconds(Math.round(sizeS)) }),
  },
} satisfies Record<string, EventDefinition>;

export type EventKind = keyof typeof definitions;
export const eventCatalogue: Readonly<Record<EventKind, EventDefinition>> = definitions;
export const eventKinds = Object.keys(definitions) as EventKind[];
