import { isAlarm } from '../../src/domain/alerts.ts';
import { table } from '../../src/domain/table.ts';
import { describeEvent, drawEvent, eventKindsFor, eventsScript } from '../../src/simulation/events/event-generator.ts';
import type { Pipeline } from '../../src/topology/pipeline.ts';
import type { Clip } from './clips.ts';
import { clockWanderM, isCrystal } from './clock-wander.ts';
import { onsetS, seedFor } from './drawn.ts';
import { share } from './report.ts';
import { linesOf, lineText, resolveWithinS } from './trial.ts';
import { disturb } from './truth.ts';

export interface Selection {
  pattern: string;
  seeds: number[];
  /** Print every trial with its alert lines. */
  verbose: boolean;
}

/** An event that outlasts its clip is cut short, and never sped up. */
export async function runInnocent(
  newPipeline: () => Pipeline,
  clips: AsyncIterable<Clip>,
  { pattern, seeds, verbose }: Selection,
): Promise<void> {
  const results: { kind: string; alarmed: boolean; warned: boolean; open: boolean | null }[] = [];
  for await (const clip of clips) {
    const kinds = eventKindsFor({ fixed: clip.fixed, crystal: isCrystal(clockWanderM(clip)) });
    for (const kind of kinds.filter((one) => one.match(pattern))) {
      for (const seed of seeds) {
        const event = drawEvent(seedFor(clip, seed), kind, onsetS(clip, seedFor(clip, seed)));
        const untilS = event.endS + resolveWithinS;
        const disturbed = disturb(clip, eventsScript([event]), untilS);
        const lines = linesOf(newPipeline(), disturbed, clip.fixed, (sofar) => !verbose && sofar.some(isAlarm));
        const alarm = lines.find(isAlarm);
        const warnings = lines.filter(({ severity }) => severity !== 'info');
        const open = alarm || clip.durationS < untilS ? null : lines.at(-1)?.state === 'firing' && warnings.length > 0;
        results.push({ kind, alarmed: alarm !== undefined, warned: warnings.length > 0, open });
        const heading = `${clip.name} seed ${seed} ${describeEvent(event)}`;
        if (verbose) console.log([heading, ...lines.map(lineText)].join('\n  '));
        else if (alarm) console.log(`${heading} => ${lineText(alarm)}`);
      }
    }
  }
  const rowOf = (name: string, own: typeof results): string[] => [
    name,
    share(own.map(({ alarmed }) => alarmed)),
    share(own.map(({ warned }) => warned)),
    share(own.flatMap(({ open }) => open ?? [])),
  ];
  const names = [...new Set(results.map(({ kind }) => kind))].sort();
  const rows = names.map((name) =>
    rowOf(
      name,
      results.filter(({ kind }) => kind === name),
    ),
  );
  const header = ['event', 'false alarm', 'any warning', `warning still open after ${resolveWithinS} s`];
  console.log(`\n${table(header, [...rows, rowOf('all', results)])}`);
}
