import type { Command } from 'commander';
import { withExample, withSiteOptions } from '../options.ts';

export function addEvaluate(program: Command): void {
  const command = program
    .command('evaluate')
    .description('score a topology on labelled recordings')
    .argument('<list>', 'JSON or YAML list of recordings and their attack intervals (see docs/detection.md)')
    .option('--only <text...>', 'only recordings whose path holds one of these')
    .option('--against <name|file>', 'score a second topology too, and show the two side by side')
    .option('--json', 'print the scores as JSON')
    .action(async (list, options) => {
      process.exitCode = await (await import('../../app/evaluate.ts')).evaluate(list, options);
    });
  withExample(
    withSiteOptions(command),
    'fixwatch evaluate recordings/index.json --only receivers/ attacks/',
    'fixwatch evaluate recordings/index.json --against papers',
  );
}
