import { type Command, Option } from 'commander';
import { exitWith } from '../exit.ts';
import {
  numberIn,
  timeMs,
  wholeNumberIn,
  withBrokers,
  withExample,
  withReadOptions,
  withSiteOptions,
  withTopologyOption,
} from '../options.ts';

function withServing(command: Command, what: string): Command {
  return command
    .option('--port <number>', `serve ${what}`, wholeNumberIn(0, 65_535))
    .option('--host <address>', 'where to serve them (default: loopback)');
}

function addTopics(program: Command): void {
  const command = program
    .command('topics')
    .description('create the Kafka topics and publish their schemas')
    .option('--partitions <number>', 'of each per-device topic; the most workers per stage', wholeNumberIn(1, 1000), 12)
    .option('--replicas <number>', 'copies of each partition (default: 3, or one per broker)', wholeNumberIn(1, 9))
    .option('--schema <topic>', "only print the topic's self-contained Avro schema")
    .action(async (options) => {
      await (await import('../../app/kafka/topics.ts')).topics(options);
      await exitWith(0);
    });
  withExample(
    withBrokers(withTopologyOption(command)),
    'fixwatch topics --brokers localhost:9092',
    'fixwatch topics --schema alerts',
  );
}

function addIngest(program: Command): void {
  const command = program
    .command('ingest')
    .description('send recordings or live sources to Kafka')
    .argument('[source...]', 'files, or sources as for `watch`; by default those of the topology')
    .option('--buffer <folder>', 'where live records wait while Kafka is unreachable')
    .action(async (sources, options) =>
      exitWith(await (await import('../../app/kafka/ingest.ts')).ingest(sources, options)),
    );
  withExample(
    withReadOptions(withSiteOptions(withServing(withBrokers(command), '/metrics, /healthz and /readyz'))),
    'fixwatch ingest --brokers kafka:9092 --fixed serial:/dev/ttyACM0#roof',
  );
}

function addRun(program: Command): void {
  const command = program
    .command('run')
    .description('work on the Kafka topics; start more of it to scale out')
    .option(
      '--stage <names>',
      'any of chained, prepare, a detector, fuse, correlate, notify, console (default: chained,correlate,notify,console)',
    )
    .addOption(new Option('--staged', 'run every stage in this process, each as its own group').conflicts('stage'))
    .option('--state <folder>', 'where the console keeps the history (default: in memory) and the evidence of alarms')
    .option('--json', 'print the alert lines of this worker as JSON')
    .action(async (options) => {
      await (await import('../../app/kafka/run.ts')).run(options);
      await exitWith(0);
    });
  withExample(
    withServing(
      withBrokers(withTopologyOption(command)),
      'the console, /metrics, /healthz, /readyz and the trust endpoint',
    ),
    'fixwatch run --brokers kafka:9092 --port 9477',
    'fixwatch run --brokers kafka:9092 --stage c-svm',
  );
}

function addReplay(program: Command): void {
  const command = program
    .command('replay')
    .description('run past Kafka records through a topology and list the alerts that differ; exit status 1 if any do')
    .requiredOption('--from <time>', 'when Kafka received the first record, in UTC', timeMs)
    .option('--to <time>', 'and the last (default: now)', timeMs)
    .option('--warm-up <seconds>', 'how much earlier to begin, with empty baselines', numberIn(0, 1e7), 1800)
    .option('--json', 'print the differing lines as JSON')
    .action(async (options) => exitWith(await (await import('../../app/kafka/replay.ts')).replay(options)));
  withExample(
    withBrokers(withTopologyOption(command)),
    'fixwatch replay --topology new-model.yaml --from 2026-01-31T12:00:00Z --to 2026-01-31T18:00:00Z',
  );
}

export function addKafka(program: Command): void {
  for (const add of [addTopics, addIngest, addRun, addReplay]) add(program);
}
