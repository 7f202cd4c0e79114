import type { JSX } from 'preact';
import type { Vote } from '../../../domain/records.ts';
import { crossed } from '../../../domain/votes.ts';
import { measureOf } from '../../../sinks/measures.ts';
import type { CheckSummary } from '../../views.ts';
import { quantity, ratio } from '../format.ts';

const titleOf = ({ detector }: Vote): string => measureOf(detector)[0];
/** As a topology, the metrics and an alert's evidence name it. */
const nameOf = ({ detector, check }: Vote): string => `${detector}/${check}`;
/** A statistic in one of these has a size that a person can judge. */
const plainUnits = ['s', 'm', 'm/s', 'dB', 's/s'];

function CheckRow({ vote, judgedShare, whole }: CheckSummary & { whole: boolean }): JSX.Element {
  const { statistic, threshold, unit, smallestError } = vote;
  return (
    <tr class={crossed(vote) ? 'crossed' : undefined}>
      <td class="wide">
        <span title={measureOf(vote.detector)[1]}>{titleOf(vote)}</span> <span class="note">{nameOf(vote)}</span>
        {crossed(vote) && <div class="finding">{vote.finding}</div>}
      </td>
      <td data-label="About">{vote.aspect}</td>
      <td class="figure" data-label={whole ? 'Highest' : 'Now'}>
        {plainUnits.includes(unit)
          ? `${quantity(statistic, unit)} of ${quantity(threshold, unit)}`
          : ratio(statistic / threshold)}
      </td>
      <td class="figure" data-label="Catches from">
        {smallestError !== null && quantity(smallestError, vote.smallestErrorUnit ?? '')}
      </td>
      {whole && (
        <td class="figure" data-label="Judged">
          {Math.floor(100 * judgedShare)}%
        </td>
      )}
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
  const blind = new Map<string, string[]>();
  if (missing.length > 0)
    blind.set(
      'failed, or did not vote in time',
      missing.map((detector) => measureOf(detector)[0]),
    );
  for (const { vote } of checks) {
    if (vote.abstains !== null) blind.set(vote.abstains, [...(blind.get(vote.abstains) ?? []), titleOf(vote)]);
  }
  return (
    <div class="checks">
      <section class="panel long">
        <h3>Checks</h3>
        <table class="stacked">
          <thead>
            <tr>
              <th>Check</th>
              <th>About</th>
              <th class="figure">{whole ? 'Highest' : 'Now'}, of its threshold</th>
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
        {[...blind].map(([reason, titles]) => (
          <p key={reason} class="blind">
            {reason}
            <span class="faint">{[...new Set(titles)].join(', ')}</span>
          </p>
        ))}
      </section>
    </div>
  );
}
