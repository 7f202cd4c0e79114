import type { JSX } from 'preact';
import type { Vote } from '../../../domain/records.ts';
import { crossed } from '../../../domain/votes.ts';
import type { CheckSummary } from '../../views.ts';
import { quantity } from '../format.ts';

const nameOf = ({ detector, check }: Vote): string => `${detector} / ${check}`;

function CheckRow({ vote, judgedShare, whole }: CheckSummary & { whole: boolean }): JSX.Element {
  return (
    <tr class={crossed(vote) ? 'crossed' : undefined}>
      <td>
        {nameOf(vote)}
        {crossed(vote) && <div class="finding">{vote.finding}</div>}
      </td>
      <td>{vote.aspect}</td>
      <td class="figure">{quantity(vote.statistic, vote.unit)}</td>
      <td class="figure">{quantity(vote.threshold, vote.unit)}</td>
      <td class="figure">
        {vote.smallestError !== null && quantity(vote.smallestError, vote.smallestErrorUnit ?? '')}
      </td>
      {whole && <td class="figure">{Math.round(100 * judgedShare)}%</td>}
    </tr>
  );
}

/** `whole` is for a recording, where a check shows its highest value and how much of the time it judged. */
export function Checks({
  checks,
  whole,
  missing = [],
}: {
  checks: CheckSummary[];
  whole: boolean;
  missing?: string[];
}): JSX.Element {
  const judging = checks
    .filter(({ vote }) => vote.abstains === null)
    .sort((one, other) => Number(crossed(other.vote)) - Number(crossed(one.vote)));
  const blind = new Map<string, string[]>(missing.length > 0 ? [['failed, or did not vote in time', missing]] : []);
  for (const { vote } of checks) {
    if (vote.abstains !== null) blind.set(vote.abstains, [...(blind.get(vote.abstains) ?? []), nameOf(vote)]);
  }
  return (
    <div class="checks">
      <section class="panel">
        <h3>Checks</h3>
        <table>
          <thead>
            <tr>
              <th>Check</th>
              <th>About</th>
              <th class="figure">{whole ? 'Highest' : 'Now'}</th>
              <th class="figure">Threshold</th>
              <th class="figure">Catches from</th>
              {whole && <th class="figure">Judged</th>}
            </tr>
          </thead>
          <tbody>
            {judging.map((check) => (
              <CheckRow key={nameOf(check.vote)} {...check} whole={whole} />
            ))}
          </tbody>
        </table>
      </section>
      <section class="panel">
        <h3>Blind spots</h3>
        {blind.size === 0 && <p class="note">Every check can judge this device.</p>}
        {[...blind].map(([reason, names]) => (
          <p key={reason} class="blind">
            {reason}
            <span class="faint">{names.join(', ')}</span>
          </p>
        ))}
      </section>
    </div>
  );
}
