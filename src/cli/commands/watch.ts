import type { Command } from 'commander';
import { numberIn, wholeNumberIn, withExample, withReadOptions, withSiteOptions } from '../options.ts';

const sourcesHelp = `
Sources, and the name that each gives its device unless it ends in #NAME:
  serial:/dev/ttyACM0[?baud=N]    a serial port; without a rate, the common ones are tried (ttyACM0)
  tcp://HOST:PORT                 a TCP server (HOST:PORT)
  udp://[HOST]:PORT               datagrams to loopback; udp://0.0.0.0:PORT takes them from anyone (udp:PORT)
  gpsd://HOST[:PORT][/dev/NAME]   gpsd's JSON and pulses; with ?raw, the receiver's own bytes (HOST:PORT)
  ntrip://USER@HOST[:PORT]/MOUNT  a caster's mountpoint; ntrips:// uses TLS (MOUNT)
  tail:FILE                       what is added to a file, also after rotation (FILE)
  FILE                            a recording at full speed (FILE)
  file:FILE[?speed=N]             a recording at N times its own pace, with gaps cut to a minute (FILE)
  -, or a named pipe              a live feed, or a recording if 64 KiB or its end come at once (stdin)
  stdin:                          standard input, always as a live feed (stdin)

Options of a source:
  ?silence=S      seconds without data until a device is silent
                  (default: 10, or three of its epochs; 65 until its rate is known)
  ?maxDevices=N   further devices of this source are skipped and counted (default: 10000)
  ?uncertainty=S  the clock that this log compares with is independent, and this good

A broken connection is tried again after 0.25 s, doubling to 30 s. One that is quiet for 90 s is opened anew.
SIGHUP reloads the inventory and the topology's sources. SIGINT and SIGTERM save the state, and give status 0.
When all sources have ended, the exit status is that of scan.`;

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
