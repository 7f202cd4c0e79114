// Attacks or innocent events drawn into clean receivers: the chance of an alarm in time. --help lists the options.
import { Command, Option } from 'commander';
import { wholeNumberIn } from '../src/cli/options.ts';
import { attackFamilyNames } from '../src/simulation/attacks/attack-generator.ts';
import { compileTopology } from '../src/topology/pipeline.ts';
import { loadTopology } from '../src/topology/topology.ts';
import { type Clip, clipSets, clipsOf } from './detection/clips.ts';
import { clockWanderM } from './detection/clock-wander.ts';
import { drawnTrial } from './detection/drawn.ts';
import { runInnocent, type Selection } from './detection/innocent.ts';
import { listedTrials } from './detection/listed.ts';
import { printReport, type Result, shortfallOf } from './detection/report.ts';
import { lineText, runTrial, type Trial } from './detection/trial.ts';

interface Options {
  mode: 'drawn' | 'listed' | 'innocent';
  set: (typeof clipSets)[number];
  family: string;
  file: string;
  draws: number;
  seed: number;
  topology: string;
  dueOnly?: boolean;
  moving?: boolean;
  replay?: number;
}

const command = new Command('npm run bench -- detection')
  .addOption(new Option('--mode <mode>').choices(['drawn', 'listed', 'innocent']).default('drawn'))
  .addOption(new Option('--set <set>').choices(clipSets).default('tuning'))
  .option('--family <pattern>', 'of the attack families, the listed attacks or the kinds of event', '')
  .option('--file <pattern>', 'of the recordings', '')
  .option('--draws <count>', 'for each recording and family', wholeNumberIn(1, 1e6), 2)
  .option('--seed <first>', 'of the draws', wholeNumberIn(0, 1e9), 1)
  .option('--topology <name|file>', 'of the detectors', 'default')
  .option('--due-only', 'skip the draws to which no deadline applies')
  .option('--moving', 'judge fixed antennas as if they moved')
  .option(
    '--replay <seed>',
    'print that draw and its alert lines; narrow it by file and family',
    wholeNumberIn(0, 1e9),
  );

function* drawnTrials(clip: Clip, { pattern, seeds }: Selection): Generator<Trial> {
  const wanderM = clockWanderM(clip);
  for (const family of attackFamilyNames.filter((name) => name.match(pattern)))
    for (const seed of seeds) yield drawnTrial(clip, wanderM, family, seed);
}

export async function run(args: string[]): Promise<void> {
  const options = command.parse(args, { from: 'user' }).opts<Options>();
  const { mode, family: pattern, replay } = options;
  const verbose = replay !== undefined;
  const seeds = verbose ? [replay] : Array.from({ length: options.draws }, (_, index) => options.seed + index);
  const selection = { pattern, seeds, verbose };
  const newPipeline = await compileTopology(loadTopology(options.topology));
  const clips = clipsOf(options.set, options.file, options.moving);
  if (mode === 'innocent') return runInnocent(newPipeline, clips, selection);
  const results: Result[] = [];
  let skipped = 0;
  for await (const clip of clips) {
    for (const trial of mode === 'listed' ? listedTrials(clip, pattern) : drawnTrials(clip, selection)) {
      const { family, size, deadline, exemption, seed } = trial;
      if (verbose && seed !== replay) continue;
      if (options.dueOnly && deadline === null) {
        skipped++;
        continue;
      }
      const { lines, ...outcome } = runTrial(newPipeline(), trial, verbose);
      const result = { family, size, deadline, exemption, file: clip.name, fixed: clip.fixed, ...outcome };
      results.push(result);
      const shortfall = shortfallOf(result);
      if (verbose || shortfall) console.log(`${clip.name} seed ${seed} ${trial.description} => ${shortfall || 'ok'}`);
      if (verbose)
        for (const text of [JSON.stringify(trial.attack), JSON.stringify(deadline), ...lines.map(lineText)])
          console.log(`  ${text}`);
    }
  }
  if (!verbose) printReport(results);
  if (skipped > 0) console.log(`${skipped} more draws had no deadline, and were skipped.`);
}
