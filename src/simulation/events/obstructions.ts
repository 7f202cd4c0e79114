// Things between the antenna and the sky.
import { clamp } from '../../domain/statistics.ts';
import type { SignalChange } from '../attacks/distortion.ts';
import type { EventDefinition } from './definition.ts';
import { each, envelope, patch, reacquiring, ripple } from './shapes.ts';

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

export const obstructions = {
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
} satisfies Record<string, EventDefinition>;
