import type { Frame, Residual, Vote } from '../../domain/records.ts';
import { dropouts } from '../../estimation/receiver/dropouts.ts';
import { swingSpread } from '../../estimation/receiver/own-power.ts';
import { power } from '../../estimation/receiver/power.ts';
import { gateSigmas } from '../../estimation/sequential-test.ts';
import { defineResidualDetector, type ResidualCheck } from '../residual-test.ts';
import { spellDb } from '../wording.ts';

const shared = { aspect: 'signal', unit: 'dB', weight: 'sufficient', needs: 'needs C/N0 per signal' } as const;

/** On the move, passing obstacles lift and swing signals too. Amateur radio shares E6. */
function hintUnlessFixed(vote: Vote, { subject }: Residual, { site }: Frame): void {
  if (!site.fixed || subject?.endsWith('E6')) vote.weight = 'supporting';
}

const forgery = { ...shared, cause: 'spoofing', sign: 1, qualify: hintUnlessFixed } as const;

/** Snow that slides off and flex power lift all signals by up to this much. */
const usualChangeDb = 2.2;
/** On the move, bridges and trees come in rows, but they do not take one band alone. */
const pulsed = ({ site }: Frame, { explanation }: Residual): boolean => site.fixed || explanation === 'alone';

function checks({ changeDb }: { changeDb: number }): ResidualCheck[] {
  const least = (): number => changeDb;
  // The residuals that are in spreads are blunted in proportion.
  const leastSpreads = (spread: number) => (): number => (gateSigmas * spread * changeDb) / usualChangeDb;
  return [
    {
      ...shared,
      check: 'fade',
      residual: 'cn0-fall',
      cause: 'jamming',
      sign: -1,
      least,
      pulsed,
      finding: ({ explanation, subject, count, value }) =>
        explanation === 'emptied'
          ? `all ${subject} signals are lost while another band goes on`
          : `${count} ${subject} signals fell ${explanation ? 'against their other band' : 'evenly'} by ${spellDb(value)}`,
      qualify(vote, { subject }) {
        if (subject?.endsWith('E6')) vote.weight = 'supporting';
      },
    },
    {
      ...shared,
      check: 'level',
      residual: 'cn0-level',
      cause: 'signal_loss',
      sign: -1,
      least,
      finding: ({ subject, value }) =>
        `the strongest ${subject} signals are ${spellDb(value)} weaker than usual, as under a cover or a jammer that grows slowly`,
      qualify(vote, _, { site }) {
        // On the move obstacles do this all the time, so it means something only beside the front end.
        if (!site.fixed) Object.assign(vote, { weight: 'supporting', cause: 'jamming', family: 'signal-loss' });
      },
    },
    {
      ...shared,
      check: 'antenna',
      residual: 'antenna-gain',
      cause: 'signal_loss',
      needs: 'needs C/N0 per signal of a fixed antenna',
      least,
      finding: ({ value }) =>
        `the signals came back ${spellDb(value)} ${value > 0 ? 'stronger' : 'weaker'} after an outage, as after work on the antenna`,
      qualify(vote) {
        vote.explained = true;
      },
    },
    {
      ...forgery,
      check: 'rise',
      residual: 'cn0-rise',
      latches: true,
      least,
      pulsed,
      finding: ({ subject, count, value }) => `${count} ${subject} signals rose together by ${spellDb(value)}`,
    },
    {
      ...forgery,
      check: 'few',
      residual: 'cn0-few',
      unit: 'spreads',
      latches: true,
      needs: 'needs C/N0 per signal of a fixed antenna',
      least: leastSpreads(1),
      finding: ({ subject }) => `${subject} rose together against the other satellites`,
    },
    {
      ...forgery,
      check: 'beating',
      residual: 'cn0-swing',
      unit: 'spreads',
      latches: true,
      needs: 'needs C/N0 per signal of a fixed antenna',
      least: leastSpreads(swingSpread),
      finding: ({ subject }) =>
        `the ${subject} signals swing up and down, as when a false signal beats with each true one`,
    },
    {
      ...shared,
      check: 'balance',
      residual: 'cn0-balance',
      cause: 'spoofing',
      sign: 1,
      needs: 'needs C/N0 of two constellations',
      finding: ({ subject, value }) => `GPS holds while ${subject} has lost ${spellDb(value)} against it`,
    },
    {
      ...shared,
      check: 'dropouts',
      residual: 'dropouts',
      unit: 'spreads',
      cause: 'signal_loss',
      finding: ({ count, explanation }) =>
        `all signals have gone and come back ${count} times${explanation ? ' in a steady rhythm, as under a pulsed jammer' : ''}`,
      qualify(vote, { explanation }) {
        if (explanation === 'regular') vote.cause = 'jamming';
      },
    },
  ];
}

export const signalPower = defineResidualDetector({
  name: 'signal-power',
  doc: 'Each signal against its own past: fades, rises and beating, of a band, a constellation or a few satellites.',
  kinds: ['receiver'],
  stateVersion: 3,
  parameters: {
    changeDb: {
      default: usualChangeDb,
      min: 1,
      max: 30,
      unit: 'dB',
      doc: 'The least change of power that counts. A receiver that scatters more gets a higher limit by itself.',
    },
  },
  estimators: () => [power, dropouts],
  checks,
});
