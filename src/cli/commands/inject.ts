import { type Command, Option } from 'commander';
import { describeAttacks } from '../../simulation/injector.ts';
import { numberIn, wholeNumberIn, withExample, withReadOptions } from '../options.ts';

export function addInject(program: Command): void {
  const seconds = numberIn(0, 1e9);
  const command = program
    .command('inject')
    .description('write an attack or an innocent event into a clean recording, and print it as JSON Lines')
    .argument('<file...>', 'a recording, and navigation files that give its geometry')
    .option('--attack <kind>', 'one of those below')
    .addOption(new Option('--event <kind>', 'an innocent event in place of an attack').conflicts('attack'))
    .option('--seed <number>', 'of a drawn attack or an event (default: 1)', wholeNumberIn(0, 1e9))
    .option('--start <s>', 'seconds after the first record', seconds, 60)
    .option('--end <s>', 'seconds after the first record (default: never; an event draws its length)', seconds)
    .option('--size <number>', "in the attack's or event's unit", numberIn(0, 1e9))
    .option('--bearing <deg>', 'of a false position, clockwise from north', numberIn(0, 360))
    .option('--loss <s>', 'how long a receiver loses its signals before the attack takes hold', seconds)
    .option('--recovery <s>', 'how long a receiver loses its signals when the attack ends', seconds)
    .option('--labels <name.json>', 'also write the list that `evaluate` reads, for output saved as NAME.jsonl')
    .option('--fixed', 'the antenna does not move: for the labels, and for a random event')
    .addHelpText('after', () => `\n${describeAttacks()}`)
    .action(async (files, options) => (await import('../../app/inject.ts')).inject(files, options));
  withExample(
    withReadOptions(command),
    'fixwatch inject --attack meaconing --start 120 --end 300 rooftop.ubx | fixwatch scan --fixed -',
    'fixwatch inject --attack position-drag --size 2 flight.ulg > dragged.jsonl',
    'fixwatch inject --attack lift-off --seed 7 --fixed --labels run.json rooftop.ubx > run.jsonl',
  );
}
