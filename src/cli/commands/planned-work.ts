import { type Command, InvalidArgumentError, Option } from 'commander';
import { exitWith } from '../exit.ts';
import { timeMs, withBrokers, withExample, withTopologyOption } from '../options.ts';

const unitsS: Record<string, number> = { s: 1, m: 60, min: 60, h: 3600, d: 86_400 };

function durationS(text: string): number {
  const parts = [
    ...text
      .toLowerCase()
      .replaceAll(' ', '')
      .matchAll(/(\d+(?:\.\d+)?)(min|[smhd])|./g),
  ];
  const totalS = parts.reduce((sum, [, count, unit]) => sum + Number(count) * unitsS[unit], 0);
  if (totalS > 0) return totalS;
  throw new InvalidArgumentError('Write it as 90s, 20m, 1h30m or 2d.');
}

function withRequestOptions(command: Command): Command {
  return withBrokers(withTopologyOption(command))
    .option('--state <folder>', 'the state folder of the `watch` to tell, if it is not the default')
    .option('--reason <text>', 'why, for the record')
    .option('--by <name>', 'who, for the record (default: your login)');
}

function addAccept(program: Command): void {
  const command = program
    .command('accept')
    .description("close a device's alert and relearn it, after a change that you know to be genuine")
    .argument('<device>', 'its id')
    .action(async (device, options) => {
      await (await import('../../app/planned-work.ts')).accept(device, options);
      await exitWith(0);
    });
  withExample(
    withRequestOptions(command),
    'fixwatch accept roof --reason "mast moved, ticket 4711"',
    'fixwatch accept --brokers kafka:9092 roof',
  );
}

function addMaintenance(program: Command): void {
  const command = program
    .command('maintenance')
    .description('announce work on devices: they are untrusted and page nobody, and relearn their reception afterwards')
    .argument('<device...>', 'their ids')
    .addOption(new Option('--for <duration>', 'how long, up to 7d').argParser(durationS).default(3600, '1h'))
    .option('--from <time>', 'when it begins, in UTC (default: now)', timeMs)
    .addOption(
      new Option('--end', 'end the present window, and cancel those planned by this command').conflicts([
        'for',
        'from',
      ]),
    )
    .action(async (devices, options) => {
      await (await import('../../app/planned-work.ts')).maintenance(devices, options);
      await exitWith(0);
    });
  withExample(
    withRequestOptions(command),
    'fixwatch maintenance roof --for 2h --reason "antenna swap"',
    'fixwatch maintenance roof --end',
  );
}

export function addPlannedWork(program: Command): void {
  addAccept(program);
  addMaintenance(program);
}
