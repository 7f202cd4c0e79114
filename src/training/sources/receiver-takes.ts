// Stretches of a clean recording, with attacks and innocent events drawn into them.
import type { Random } from '../../domain/random.ts';
import type { Frame, InputRecord, Signal } from '../../domain/records.ts';
import { median } from '../../domain/statistics.ts';
import { slowFeedS } from '../../estimation/estimator.ts';
import { gateSigmas } from '../../estimation/sequential-test.ts';
import { traceOf } from '../../features/receiver/trace.ts';
import {
  type AttackFamily,
  attackFamilyNames,
  drawAttack,
  drawnAttackScript,
} from '../../simulation/attacks/attack-generator.ts';
import { distortAll } from '../../simulation/attacks/distorter.ts';
import { selects } from '../../simulation/attacks/forgery.ts';
import { eventCatalogue } from '../../simulation/events/catalogue.ts';
import {
  describeEvent,
  drawEvent,
  eventKindsFor,
  eventsScript,
  type Installation,
} from '../../simulation/events/event-generator.ts';
import { attack, clean, unscored } from '../dataset.ts';
import type { TrainingSettings } from '../settings.ts';
import type { Take } from './series.ts';
import { editSignals, type Stretch, shapedTakeover, takeover } from './takeovers.ts';

/** No model learns these, so that they show what carries over to attacks that nobody described. */
export const heldOutFamilies: readonly AttackFamily[] = ['one-band', 'passing-jammer'];
const families = attackFamilyNames.filter((family) => !heldOutFamilies.includes(family));
const jams = (family: AttackFamily): boolean => family.includes('jamm');

const copies = 60;
const stretchRows = 170;
const fewestRows = 20;

/**
 * An attack is learned once it has left a trace. While it has left next to none, as when a spoofer matches the true
 * signals, its rows are learned as clean, which keeps the model's border away from the clean feeds.
 */
function labelsFrom(startS: number): Take['labelAt'] {
  return ({ summary, site, timeS }) => {
    if (!summary?.epoch) return unscored;
    const trace = traceOf(summary.epoch, site.fixed);
    if (timeS >= startS && trace === 'telling') return attack;
    return trace === 'none' ? clean : unscored;
  };
}

/** An event that shows as plainly as a capture does has misled the estimators, which no model can mend. */
function innocentAt({ summary }: Frame): number {
  return summary?.epoch && summary.capture >= 2 * gateSigmas ? unscored : clean;
}

function drawn({ records, startS, endS, random }: Stretch, family: AttackFamily): Take {
  const signals = records.find(({ epoch }) => epoch?.signals.length)?.epoch?.signals ?? [];
  const draw = drawAttack(random.integer(1e9), { startS, endS, signals }, family);
  const forges = (signal: Signal): boolean => draw.cause === 'jamming' || selects(draw.signals, signal);
  const script = drawnAttackScript({ ...draw, endS: null });
  return { records: distortAll(records, script), labelAt: labelsFrom(startS), forges, about: family, attacked: true };
}

/** Such a spoofer may have been there before the first record. */
function takenOver(stretch: Stretch): Take {
  const startS = stretch.random.chance(0.75) ? 0 : stretch.startS;
  const forged = stretch.random.pick([takeover, takeover, shapedTakeover])({ ...stretch, startS });
  return { ...forged, labelAt: labelsFrom(startS), about: 'one transmitter', attacked: true };
}

function innocent({ records, startS, endS, random }: Stretch, installation: Installation): Take {
  const kinds = eventKindsFor(installation);
  const hard = kinds.filter((each) => eventCatalogue[each].unit === 'dB' || eventCatalogue[each].needs === 'motion');
  const kind = random.pick([...kinds, ...hard, ...hard.filter((each) => /cover|canyon|trees/.test(each))]);
  const events = [drawEvent(random.integer(1e6), kind, Math.round(startS))];
  // Bridges, birds and people come in rows.
  const repeats = eventCatalogue[kind].unit === 'dB' && eventCatalogue[kind].lengthS[0] < 10;
  while (repeats && random.chance(0.7) && events[events.length - 1].endS < endS)
    events.push(drawEvent(random.integer(1e6), kind, events[events.length - 1].endS + 3 + random.integer(30)));
  const about = describeEvent(events[0]) + (events.length > 1 ? `, and ${events.length - 1} more` : '');
  return { records: distortAll(records, eventsScript(events)), labelAt: innocentAt, about };
}

/** The same sky from another receiver: a better or worse antenna, fewer systems and bands, or fewer fields. */
function otherFeed(records: InputRecord[], random: Random): InputRecord[] {
  const [gainDb, systems] = [random.uniform(-8, 3), random.pick(['G', 'GR', 'GE', 'GERCJS', 'GERCJS'])];
  const [othersLossDb, oneBand, wholeDb] = [random.uniform(0, 5), random.chance(0.5), random.chance(0.5)];
  const lacking = random.pick<Partial<Signal>>([
    {},
    {},
    { carrierPhaseCycles: null },
    { pseudorangeM: null },
    { elevationDeg: null },
  ]);
  return [
    ...editSignals(records, (signal) => {
      const { satellite, code, cn0DbHz } = signal;
      if (!systems.includes(satellite[0]) || (oneBand && code[0] !== '1')) return [];
      const level = cn0DbHz && Math.max(1, cn0DbHz + gainDb - (satellite[0] === 'G' ? 0 : othersLossDb));
      return [{ ...signal, ...lacking, cn0DbHz: level && wholeDb ? Math.round(level) : level }];
    }),
  ];
}

/** `timesS` are those at which the recording could give rows. */
export function* receiverTakes(
  records: InputRecord[],
  timesS: number[],
  given: Installation,
  cause: TrainingSettings['cause'],
  random: Random,
): Generator<Take> {
  const epochs = records.filter(({ epoch }) => epoch !== null);
  const rows = Math.min(stretchRows, timesS.length);
  if (rows < fewestRows) return;
  const intervalS = median(timesS.slice(1, rows).map((timeS, index) => timeS - timesS[index]));
  const length = Math.round((rows * epochs.length) / timesS.length);
  const wanted = families.filter((family) => cause === 'either' || jams(family) === (cause === 'jamming'));
  const others = families.filter((family) => !wanted.includes(family));
  for (let copy = 0; copy < copies; copy++) {
    const takesOver = copy % 15 === 0 && cause !== 'jamming';
    // The models abstain on a slow feed, but its sky teaches them the pattern of powers.
    if (intervalS > slowFeedS && !takesOver) continue;
    const first = random.integer(epochs.length - length + 1);
    const own = epochs.slice(first, first + length);
    const startS = random.uniform(0.15, 0.55) * rows * intervalS;
    const stretch = {
      records: random.chance(0.4) ? otherFeed(own, random) : own,
      startS,
      endS: rows * intervalS,
      random,
    };
    // Not every fixed antenna is declared to be one.
    const installation = { ...given, fixed: given.fixed && random.chance(0.8) };
    let take: Take;
    if (takesOver) take = takenOver(stretch);
    else if (copy % 5 < 2) take = drawn(stretch, random.pick(wanted));
    // Jamming is no spoofing, and a model that says so keeps the alert's cause right.
    else if (copy % 10 === 7 && cause === 'spoofing')
      take = { ...drawn(stretch, random.pick(others)), labelAt: () => clean, attacked: false };
    else take = innocent(stretch, installation);
    yield { ...take, fixed: installation.fixed };
  }
}
