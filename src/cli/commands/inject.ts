import type { Command } from 'commander';
import { describeAttacks } from '../../simulation/attacks/injector.ts';
import { numberIn, withExample, withReadOptions } from '../options.ts';

export function addInject(program: Command): void {
  const seconds = numberIn(0, 1e9);
  const command = program
    .command('inject')
    .description('write an attack into a clean recording, and print it as JSON Lines')
    .argument('<file...>', 'a recording, and navigation files that give its geometry')
    .requiredOption('--attack <kind>', 'one of those below')
    .option('--start <s>', 'seconds after the first record', seconds, 60)
    .option('--end <s>', 'seconds after the first record (default: never)', seconds)
    .option('--size <number>', "in the attack's unit", numberIn(0, 1e9))
    .option('--bearing <deg>', 'of a false position, clockwise from north', numberIn(0, 360))
    .option('--loss <s>', 'how long a receiver loses its signals before the attack takes hold', seconds)
    .option('--recovery <s>', 'how long a receiver loses its signals when the attack ends', seconds)
    .addHelpText('after', () => `\n${describeAttacks()}`)
    .action(async (files, options) => (await import('../../app/inject.ts')).inject(files, options));
  withExample(
    withReadOptions(command),
    'fixwatch inject --attack meaconing --start 120 --end 300 rooftop.ubx | fixwatch scan --fixed -',
    'fixwatch inject --attack position-drag --size 2 flight.ulg > dragged.jsonl',
  );
}
