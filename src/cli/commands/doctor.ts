import type { Command } from 'commander';
import { numberIn, withExample, withReadOptions, withSiteOptions } from '../options.ts';

export function addDoctor(program: Command): void {
  const command = program
    .command('doctor')
    .description(
      'say what a feed carries, which checks can work on it, and what to switch on; exit status 2 if one gives nothing',
    )
    .argument('[source...]', 'files or source URLs, as for watch; by default those of the topology')
    .option('--seconds <number>', 'how long to listen to a live source', numberIn(0.1, 86_400), 15)
    .action(async (sources, options) => {
      process.exitCode = await (await import('../../app/doctor/doctor.ts')).doctor(sources, options);
    });
  withExample(
    withReadOptions(withSiteOptions(command)),
    'fixwatch doctor serial:/dev/ttyACM0',
    'fixwatch doctor flight.tlog',
  );
}
