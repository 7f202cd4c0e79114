import type { JSX } from 'preact';
import { spellDuration } from '../../../detectors/wording.ts';
import { masks, type Wander } from '../../../site/wander.ts';
import type { ReportedDevice } from '../../views.ts';

const measures = [
  ['MTIE', 'mtieS'],
  ['TDEV', 'tdevS'],
] as const;

function cellsOf(row: Wander, measure: 'mtieS' | 'tdevS'): JSX.Element[] {
  const valueS = row[measure];
  const against = Object.entries(masks).map(([name, mask]) => {
    const limitS = mask(row.tauS)[measure];
    const over = valueS !== null && valueS > limitS;
    return (
      <td key={measure + name} class={over ? 'warning cause' : 'faint'}>
        {valueS === null ? '' : `${over ? 'over' : 'within'} ${spellDuration(limitS)}`}
      </td>
    );
  });
  return [<td key={measure}>{valueS === null ? '' : spellDuration(valueS)}</td>, ...against];
}

export function TimePanel({ bound, clocks = [] }: { bound: string; clocks?: ReportedDevice['clocks'] }): JSX.Element {
  const headings = measures.flatMap(([title]) => [title, ...Object.keys(masks).map((name) => `${name} ${title}`)]);
  return (
    <section class="panel">
      <h3>Time</h3>
      <p>{`${bound[0].toUpperCase()}${bound.slice(1)}.`}</p>
      {clocks.map(({ reference, wander }) => (
        <table key={reference}>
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
                <td>{Number(row.tauS.toPrecision(4))} s</td>
                {measures.flatMap(([, measure]) => cellsOf(row, measure))}
              </tr>
            ))}
          </tbody>
        </table>
      ))}
      {clocks.length > 0 && (
        <p class="note">
          The masks are those of ITU-T G.8272. The readings are unfiltered and hold both clocks' noise, so this is
          evidence and no test of conformance.
        </p>
      )}
    </section>
  );
}
