import type { Command } from 'commander';
import { withExample, withReadOptions, withSiteOptions } from '../options.ts';

export function addResiduals(program: Command): void {
  const command = program
    .command('residuals')
    .description('print the residuals of a recording as CSV, for a notebook')
    .argument('<file>', 'a recording')
    .argument('[navigation...]', 'files with its ephemerides')
    .option('--features <set>', 'print the rows that a model reads instead, such as signals or epochs')
    .action(async (file, navigation, options) =>
      (await import('../../app/residuals.ts')).printResiduals(file, navigation, options),
    );
  withExample(withReadOptions(withSiteOptions(command)), 'fixwatch residuals --fixed rooftop.ubx > residuals.csv');
}
