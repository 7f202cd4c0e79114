// The receiver, its antenna and link, and the satellites themselves.
import type { Signal } from '../../domain/records.ts';
import { type SignalChange, staleLeapSeconds } from '../attacks/distortion.ts';
import type { EventDefinition } from './definition.ts';
import { each, envelope, lost, reacquiring } from './shapes.ts';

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

export const equipment = {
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
