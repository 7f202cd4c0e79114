import type { JSX } from 'preact';
import { spellDuration } from '../../../detectors/wording.ts';
import { masks, type Wander } from '../../../site/wander.ts';
import type { ReportedDevice } from '../../views.ts';
import { number } from '../format.ts';

const measures = [
  ['MTIE', 'mtieS'],
  ['TDEV', 'tdevS'],
] as const;

function cellsOf(row: Wander, [title, measure]: (typeof measures)[number]): JSX.Element[] {
  const valueS = row[measure];
  const against = Object.entries(masks).map(([name, mask]) => {
    const limitS = mask(row.tauS)[measure];
    const over = valueS !== null && valueS > limitS;
    return (
      <td key={measure + name} class={over ? 'warning cause' : 'faint'} data-label={name}>
        {valueS === null ? '' : `${over ? 'over' : 'within'} ${spellDuration(limitS)}`}
      </td>
    );
  });
  return [
    <td key={measure} data-label={title}>
      {valueS === null ? '' : spellDuration(valueS)}
    </td>,
    ...against,
  ];
}

export function WanderPanel({ clocks }: Pick<ReportedDevice, 'clocks'>): JSX.Element {
  const headings = measures.flatMap(([title]) => [title, ...Object.keys(masks).map((name) => `${name} ${title}`)]);
  return (
    <section class="panel">
      {clocks.map(({ reference, wander }) => (
        <table key={reference} class="stacked">
          <caption>Wander against {reference}</caption>
          <thead>
            <tr>
              {['Interval', ...headings].map((heading) => (
                <th key={heading}>{heading}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {wander.map((row) => (
              <tr key={row.tauS}>
                <td class="wide">{number(row.tauS)} s</td>
                {measures.flatMap((measure) => cellsOf(row, measure))}
              </tr>
            ))}
          </tbody>
        </table>
      ))}
      <p class="note">
        The masks are those of ITU-T G.8272. The readings are unfiltered and hold both clocks' noise, so this is
        evidence and no test of conformance.
      </p>
    </section>
  );
}
