import type { Command } from 'commander';
import { withExample, withReadOptions, withSiteOptions } from '../options.ts';

const filesHelp = `
In a folder, hidden files, pictures, videos, documents, parameter files and exported tracks are passed over.
Any other file that cannot be judged is named, and gives status 2, which outranks 1.

The report is one file that loads nothing, and its size does not grow with the recording. A plot keeps the
3600 epochs nearest to the alerts, and the worst of the rest in 1200 points. Of each file it plots the first
30 devices, and up to 70 more that raise an alert.`;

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
    .addHelpText('after', filesHelp)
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
