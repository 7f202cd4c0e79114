import type { Command } from 'commander';
import { numberIn, wholeNumberIn, withExample, withReadOptions, withSiteOptions } from '../options.ts';

const sourcesHelp = `
Sources (end one in #NAME to name its device):
  serial:/dev/ttyACM0[?baud=N]  tcp://HOST:PORT  udp://[HOST]:PORT  gpsd://HOST[:PORT]
  ntrip://USER@HOST[:PORT]/MOUNT  tail:FILE  file:FILE[?speed=N]  FILE  - (standard input)`;

export function addWatch(program: Command): void {
  const command = program
    .command('watch')
    .description('watch live receivers and vehicles, and print alerts as they happen')
    .argument('[source...]', 'sources by URL; by default those of the topology')
    .option('--json', 'print alert lines as JSON, and nothing else')
    .option('--port <number>', 'serve the console, /metrics and the trust endpoint', wholeNumberIn(0, 65_535))
    .option('--host <address>', 'where to serve them (default: loopback)')
    .option(
      '--state <folder>',
      'where baselines and open alerts are kept across restarts (default: under ~/.local/state)',
    )
    .option('--record <file>', 'keep what arrives, for an exact replay with scan or watch (.jsonl or .jsonl.gz)')
    .option(
      '--record-mb <number>',
      'delete the oldest pieces of that capture beyond this size (default: keep all)',
      numberIn(0.1, 1e9),
    )
    .addHelpText('after', sourcesHelp)
    .action(async (sources, options) => {
      process.exitCode = await (await import('../../app/live/watch.ts')).watch(sources, options);
    });
  withExample(
    withReadOptions(withSiteOptions(command)),
    'fixwatch watch --fixed --port 9477 serial:/dev/ttyACM0#roof',
    'fixwatch watch udp://0.0.0.0:14550#field --record today.jsonl.gz',
  );
}
