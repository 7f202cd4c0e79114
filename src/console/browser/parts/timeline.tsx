import type { JSX } from 'preact';
import { instantOf, spellInstant } from '../../../domain/event-time.ts';
import type { Alert } from '../../../domain/records.ts';
import { headlines } from '../../../fusion/summary.ts';
import { counted, levelOf, toneOf } from '../../wording.ts';
import { findingOf } from './alert-card.tsx';

export function Timeline({ lines, unlisted }: { lines: Alert[]; unlisted: number }): JSX.Element {
  return (
    <section class="panel">
      <h3>Timeline</h3>
      <table class="timeline stacked">
        <tbody>
          {lines.map((line) => (
            <tr key={`${line.id} ${line.revision}`} class={line.state === 'resolved' ? 'good' : toneOf(line)}>
              <td>{spellInstant(instantOf(line))}</td>
              <td>
                <span class="pill">{levelOf(line)}</span>
              </td>
              <td>
                <b>{headlines[line.cause]}</b>
              </td>
              <td class="wide">{findingOf(line)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {unlisted > 0 && <p class="note">And {counted(unlisted, 'more line')}; scan --json lists them all.</p>}
    </section>
  );
}
