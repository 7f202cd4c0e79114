import { type Command, InvalidArgumentError, Option } from 'commander';
import { parseTime } from '../domain/time.ts';

export function numberIn(min: number, max: number): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? Number.NaN : Number(text);
    if (value >= min && value <= max) return value;
    throw new InvalidArgumentError(`Give a number from ${min} to ${max}.`);
  };
}

export function wholeNumberIn(min: number, max: number): (text: string) => number {
  return (text) => {
    const value = numberIn(min, max)(text);
    if (Number.isInteger(value)) return value;
    throw new InvalidArgumentError('Give a whole number.');
  };
}

function timeLike(example: string): (text: string) => number {
  return (text) => {
    const parsed = parseTime(text);
    if (Number.isNaN(parsed)) throw new InvalidArgumentError(`Write it as ${example}.`);
    return parsed;
  };
}

const dateMs = timeLike('2026-01-31');
export const timeMs = timeLike('2026-01-31T12:00:00Z');

export function withBrokers(command: Command): Command {
  return command
    .addOption(
      new Option('--brokers <host:port,...>', 'where Kafka is; by default as the topology says').env(
        'FIXWATCH_KAFKA_BROKERS',
      ),
    )
    .addOption(
      new Option('--prefix <name>', 'the start of topic and group names (default: fixwatch)').env(
        'FIXWATCH_KAFKA_PREFIX',
      ),
    );
}

export function withTopologyOption(command: Command): Command {
  return command.option(
    '--topology <name|file>',
    'default, timing-site, drone-fleet, papers or a YAML file',
    'default',
  );
}

/** `--topology`, `--inventory` and `--fixed`. */
export function withSiteOptions(command: Command): Command {
  return withTopologyOption(command)
    .option('--inventory <file>', 'YAML file with the sites, surveyed positions and tolerances of devices')
    .option('--fixed', 'the antennas do not move');
}

/** `--date` and `--mapping`. */
export function withReadOptions(command: Command): Command {
  return command
    .option('--date <yyyy-mm-dd>', 'the day of a recording whose format has no full date', dateMs)
    .option('--mapping <name|file>', 'columns and units of a CSV file');
}

export function withExample(command: Command, ...lines: string[]): Command {
  return command.addHelpText('after', `\nExample:\n${lines.map((line) => `  ${line}`).join('\n')}`);
}
