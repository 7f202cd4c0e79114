// Sudden changes of C/N0 that all of a band's signals make alike. Added noise makes them, and obstacles do not.
import type { BandEdges, Frame } from '../../domain/records.ts';
import { clamp, smoothing } from '../../domain/statistics.ts';
import { baselineModel, learn, spreadOf, startBaseline } from '../../estimation/baseline.ts';
import { edgeOf } from '../../estimation/receiver/evenness.ts';
import { gateSigmas } from '../../estimation/sequential-test.ts';

export type Edges = ReturnType<typeof startEdges>;

const usualChange = baselineModel({ memoryS: 120, floor: 0.25 });
const fewestSignals = 4;
const leastEvenness = 2;
/** The edges of one pulsed jammer lie within this time of each other. */
const pulseS = 60;
const mostPulses = 8;
/** Pulses show for this long after each edge, so that a vote ends soon after the last. */
const shownS = 8;
/** On the move, a bridge or a roof takes as much from every signal, but is passed within this time. */
const passedS = 15;
/** The sum of the common changes wanders as satellites come and go, and says nothing after this long. */
const heldS = 600;

export function startEdges() {
  return {
    usual: startBaseline(),
    /** The sum of the common changes, and its value before the fall that stands, if one does. */
    commonDb: 0,
    beforeDb: 0,
    /** Of that fall: how deep it has been, and its sharpest edge. */
    fall: { onsetS: 0, deepestDb: 0, sigmas: 0, evenness: 0 },
    /** The last edge's direction, and how plain it and the one before were, from 0 to 1. */
    edge: { atS: Number.NEGATIVE_INFINITY, sign: 0, plain: 0, plainBefore: 0 },
    pulses: 0,
  };
}

/** An edge counts as a pulse's once it undoes the one before, by as much as the less plain of the two. */
function countPulse(edges: Edges, sign: number, plain: number, timeS: number): void {
  const { edge } = edges;
  if (sign !== edge.sign || timeS - edge.atS > pulseS) {
    edge.plainBefore = timeS - edge.atS > pulseS ? 0 : edge.plain;
    edge.sign = sign;
    edge.plain = 0;
  }
  edge.atS = timeS;
  edges.pulses = Math.min(mostPulses, edges.pulses + Math.max(0, Math.min(plain, edge.plainBefore) - edge.plain));
  edge.plain = Math.max(edge.plain, plain);
}

function takeEdge(edges: Edges, changesDb: Float64Array, count: number, spreadDb: number, timeS: number): void {
  const { sizeDb, evenness } = edgeOf(changesDb, count);
  const sigmas = Math.abs(sizeDb) / spreadDb;
  if (sigmas < gateSigmas || evenness < leastEvenness) return;
  countPulse(edges, Math.sign(sizeDb), clamp(evenness - leastEvenness, 0, 1), timeS);
  if (sizeDb > 0) return;
  const { fall } = edges;
  if (fall.sigmas === 0) [edges.beforeDb, fall.onsetS] = [edges.commonDb, timeS];
  fall.sigmas = Math.max(fall.sigmas, sigmas);
  fall.evenness = Math.max(fall.evenness, evenness);
}

/** Takes each signal's change against its last seconds, of which its level takes on `share`. */
export function followEdges(
  edges: Edges,
  changesDb: Float64Array,
  count: number,
  share: number,
  timeS: number,
  stepS: number,
): void {
  const { usual } = edges;
  edges.pulses *= timeS - edges.edge.atS > pulseS ? 0 : 1 - smoothing(stepS, 2 * pulseS);
  if (count < fewestSignals) return;
  let meanDb = 0;
  for (let index = 0; index < count; index++) meanDb += changesDb[index] / count;
  const spreadDb = spreadOf(usual, usualChange.floor);
  learn(usual, meanDb, stepS, usualChange);
  if (Math.abs(meanDb) > (gateSigmas - 1) * spreadDb) takeEdge(edges, changesDb, count, spreadDb, timeS);
  edges.commonDb += share * meanDb;
}

/** The sum misses what signals gain while they are lost, and a spoofer that stops leaves them at their usual level. */
export function followFall({ fall, beforeDb, commonDb }: Edges, belowUsualDb: number, timeS: number): void {
  if (fall.sigmas === 0) return;
  fall.deepestDb = Math.max(fall.deepestDb, beforeDb - commonDb);
  const stands = Math.min(beforeDb - commonDb, 2 * belowUsualDb) >= fall.deepestDb / 2 && timeS - fall.onsetS < heldS;
  if (!stands) fall.deepestDb = fall.sigmas = fall.evenness = 0;
}

/** The most pulses of any band, and the most even fall that stands. */
export function plainestOf(bands: Edges[], { timeS, site }: Frame): BandEdges {
  const plainest = { pulses: 0, fallDb: 0, fallSigmas: 0, fallEvenness: 0 };
  for (const { pulses, edge, fall, beforeDb, commonDb } of bands) {
    if (timeS - edge.atS < shownS) plainest.pulses = Math.max(plainest.pulses, pulses);
    if (fall.evenness <= plainest.fallEvenness || (!site.fixed && timeS - fall.onsetS < passedS)) continue;
    plainest.fallDb = beforeDb - commonDb;
    plainest.fallSigmas = fall.sigmas;
    plainest.fallEvenness = fall.evenness;
  }
  return plainest;
}

/** As a residual of that many spreads would point to a jammer. */
export function jammingSigmasOf({ pulses, fallDb, fallSigmas, fallEvenness }: BandEdges): number {
  return Math.min(Math.max(pulses, Math.min(fallDb, fallSigmas, fallEvenness)), gateSigmas + 1);
}
