import type { Command } from 'commander';
import { withExample, withReadOptions, withSiteOptions } from '../options.ts';

export function addScan(program: Command): void {
  const command = program
    .command('scan')
    .description('check recordings; exit status 0: no alarm, 1: alarm, 2: a file could not be judged')
    .argument('<file...>', 'recordings or folders of them, and navigation files that serve them all')
    .option('--json', 'print alert lines as JSON, and nothing else')
    .option('--track <file>', "write one device's trusted track, as .csv or .geojson")
    .option('--report <file>', 'write a self-contained HTML report')
    .option('--flights <file>', 'write one row for each flight, clean ones too, as .csv or .json')
    .option('--tracks <file>', 'write all reported and trusted tracks and the alerts, as .geojson, .kml or .gpx')
    .option('--map <file>', 'write where interference has been, as .geojson or .kml')
    .option('--cell <degrees>', "the size of the map's cells (default: 0.01)")
    .option('--history <folder>', 'add the recordings to a history, to ask it with `fixwatch history --state`')
    .action(async (files, options) => {
      // Stands if the scan is cut short, as by a closed pipe: what was not read is not clean.
      process.exitCode = 2;
      process.exitCode = await (await import('../../app/scan/scan.ts')).scan(files, options);
    });
  withExample(
    withReadOptions(withSiteOptions(command)),
    'fixwatch scan --fixed rooftop.ubx',
    'fixwatch scan --report flights.html logs/',
    'fixwatch scan --flights flights.csv --tracks flights.gpx --map interference.kml logs/',
    'fixwatch scan --track track.csv flight.ulg',
  );
}
