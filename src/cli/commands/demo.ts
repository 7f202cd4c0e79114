import type { Command } from 'commander';
import { wholeNumberIn, withExample, withTopologyOption } from '../options.ts';

function withFleetOptions(command: Command): Command {
  return command
    .option('--receivers <count>', 'simulated receivers', wholeNumberIn(0, 100_000), 32)
    .option('--drones <count>', 'simulated drones', wholeNumberIn(0, 10_000), 4)
    .option('--seed <number>', 'picks the fleet', wholeNumberIn(0, 2 ** 31), 1)
    .option('--duration <seconds>', 'stop after this long', wholeNumberIn(0, 2 ** 31));
}

export function addDemo(program: Command): void {
  const demo = program
    .command('demo')
    .description('watch a simulated fleet under attack, with the console and /metrics on loopback')
    .option('--port <number>', 'port of the console (default: 9477, or a free one)', wholeNumberIn(0, 65_535))
    .action(async (options) => (await import('../../app/live/demo.ts')).demo(options));
  withExample(withFleetOptions(withTopologyOption(demo)), 'fixwatch demo --port 8080');

  const simulate = program
    .command('simulate')
    .description("print the demo's fleet as live JSON Lines")
    .action(async (options) => (await import('../../app/live/demo.ts')).simulate(options));
  withExample(withFleetOptions(simulate), 'fixwatch simulate --receivers 200 | fixwatch ingest -');
}
