import type { Command } from 'commander';
import { withExample, withSiteOptions } from '../options.ts';

const listHelp = `
The list, whose paths are relative to it:
  - { file: quiet-week.ubx.gz, motion: static }  # no attacks: it counts toward false alarms
  - file: field-test.24o
    navigation: [brdc.24n]
    attacks:
      - { cause: jamming, clock: gnssTime, from: 2024-09-12T10:25:02Z, to: 2024-09-12T10:30:00Z }

  clock       gnssTime, uptimeS, "whole file", or elapsedS from the first record where the attack changes the time
  motion      static means --fixed
  weakLabels  true lists the recording, and counts it toward nothing

An alarm that was open before an attack earns nothing, and one within 120 s after its end is no false alarm.`;

export function addEvaluate(program: Command): void {
  const command = program
    .command('evaluate')
    .description('score a topology on labelled recordings')
    .argument('<list>', 'JSON or YAML list of recordings and their attack intervals, as below')
    .option('--only <text...>', 'only recordings whose path holds one of these')
    .option('--against <name|file>', 'score a second topology too, and show the two side by side')
    .option('--json', 'print the scores as JSON')
    .addHelpText('after', listHelp)
    .action(async (list, options) => {
      process.exitCode = await (await import('../../app/evaluate.ts')).evaluate(list, options);
    });
  withExample(
    withSiteOptions(command),
    'fixwatch evaluate recordings/index.json --only receivers/ attacks/',
    'fixwatch evaluate recordings/index.json --against papers',
  );
}
