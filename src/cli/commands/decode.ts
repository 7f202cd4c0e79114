import type { Command } from 'commander';
import { withExample, withReadOptions } from '../options.ts';

export function addDecode(program: Command): void {
  const command = program
    .command('decode')
    .description('print the records of a recording as JSON Lines')
    .argument('<file>', 'a recording, or - for standard input')
    .action(async (file, options) => (await import('../../app/decode.ts')).decode(file, options));
  withExample(withReadOptions(command), 'fixwatch decode rooftop.ubx > rooftop.jsonl');
}
