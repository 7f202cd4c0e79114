import { type Command, Option } from 'commander';
import { exitWith } from '../exit.ts';
import { withBrokers, withExample, withTopologyOption } from '../options.ts';

const httpHelp = `
The server of watch and run answers the same questions, with the filters as URL parameters:
  /api/history                          alert lines, under "lines"; also takes id and level=alarm
  /api/history/alerts                   the alerts that were open in the period, newest first; the same
  /api/history/trust                    as --trust
  /api/history/series                   as --series; needs device, and takes no bbox
  /api/history/report?format=html|csv   as --report
  /api/interference?format=geojson|kml  as --map; without a format, the cells as JSON
Lists come 1000 at a time, with "more". Page them with limit and offset.`;

export function addHistory(program: Command): void {
  const command = program
    .command('history')
    .description('past alert lines, oldest first; or trust, a report or an interference map for a period')
    .option('--json', 'print JSON, and nothing else')
    .option('--state <folder>', 'the state folder of a `watch`, a `run` or a `scan`, if it is not the default')
    .option('--from <time>', 'in UTC, such as 2026-01-31 or 2026-01-31T12:00:00Z')
    .option('--to <time>', 'up to this time, which is left out')
    .option('--device <id>', 'only this device')
    .option('--site <name>', 'only this site')
    .option('--cause <cause>', 'only this cause, such as jamming')
    .option('--bbox <west,south,east,north>', 'only this area, in degrees')
    .option('--trust', "print each device's trust; as JSON with its coverage and, for one device, its changes")
    .addOption(new Option('--series', "print one device's measures as JSON, thinned for a plot").conflicts('trust'))
    .option('--points <number>', 'the most rows of --series (default: 600)')
    .option('--report <file>', 'write the report for the period, as .html or .csv')
    .option('--map <file>', 'write where interference has been, as .geojson or .kml')
    .option('--cell <degrees>', "the size of the map's cells (default: 0.01)")
    .addHelpText('after', httpHelp)
    .action(async (options) => {
      await (await import('../../app/history/history.ts')).history(options);
      await exitWith(0);
    });
  withExample(
    withBrokers(withTopologyOption(command)),
    'fixwatch history --json --state /var/lib/fixwatch --device roof --from 2026-01-31',
    'fixwatch history --site helsinki --from 2026-01-01 --to 2026-02-01 --report january.html',
    'fixwatch history --brokers kafka:9092 --map interference.kml',
  );
}
