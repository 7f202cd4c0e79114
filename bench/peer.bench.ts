// One Kafka worker against the Python pipeline in peer/, on the same backlog: [receiver|vehicle] [DEVICES] [SECONDS].
import { packageFile } from '../src/domain/package-files.ts';
import type { DeviceKind, Vote } from '../src/domain/records.ts';
import { table } from '../src/domain/table.ts';
import { crossed } from '../src/domain/votes.ts';
import { catchUp, type Topics, withKafka } from './support/kafka.ts';
import { fleetLoad, stepsOf } from './support/load.ts';
import { python, type Spent, since, spentCells, spentHeader, startService } from './support/process.ts';

const attacksFromS = 60;

async function peerCatchUp({ brokers, prefix }: Topics, mode: 'judge' | 'decode'): Promise<Spent> {
  const peer = startService([python, packageFile('bench/peer/worker.py'), brokers, prefix, mode]);
  await peer.said(/holds/);
  const start = peer.spent();
  await peer.said(/is current/);
  const spent = since(start, peer.spent());
  await peer.stop();
  return spent;
}

/** Each call gives the votes in the statuses that were written since the last one. */
function voteReader({ channel, decode }: Topics): () => Promise<Map<string, Vote>> {
  const offsets: number[] = [];
  return async () => {
    const votes = new Map<string, Vote>();
    for (const place of await channel.places('status')) {
      for await (const messages of channel.read({ ...place, offset: offsets[place.partition] ?? 0 })) {
        for (const { device, receivedAtMs, votes: own } of await decode('status', messages)) {
          for (const vote of own) votes.set(`${device} ${receivedAtMs} ${vote.detector} ${vote.check}`, vote);
        }
      }
      offsets[place.partition] = await channel.offsetOf(place, 'end');
    }
    return votes;
  };
}

function agreement(kind: DeviceKind, ours: Map<string, Vote>, theirs: Map<string, Vote>): (string | number)[][] {
  const pairs = [...ours].flatMap(([key, vote]) => (theirs.has(key) ? [[vote, theirs.get(key) as Vote]] : []));
  const outcomeOf = (vote: Vote): boolean | null => (vote.abstains === null ? crossed(vote) : null);
  return [...new Set(pairs.map(([{ detector }]) => detector))].map((name) => {
    const own = pairs.filter(([{ detector }]) => detector === name);
    const differences = own.map(([one, other]) =>
      Math.abs(one.statistic / one.threshold - other.statistic / other.threshold),
    );
    return [
      kind,
      name,
      own.length,
      own.filter(([vote]) => crossed(vote)).length,
      own.filter(([one, other]) => outcomeOf(one) !== outcomeOf(other)).length,
      differences.reduce((largest, difference) => Math.max(largest, difference)).toExponential(0),
    ];
  });
}

export async function run([only, devices, seconds = '150']: string[]): Promise<void> {
  const sizes: [DeviceKind, number][] = [
    ['receiver', Number(devices ?? 1000)],
    ['vehicle', Number(devices ?? 160)],
  ];
  const speeds: (string | number)[][] = [];
  const votes: (string | number)[][] = [];
  await withKafka(async (newTopics) => {
    for (const [kind, size] of sizes.filter(([each]) => each === (only ?? each))) {
      const topics = await newTopics();
      let records = 0;
      for (const step of stepsOf(fleetLoad(kind, size, { attacksFromS }), 0, Number(seconds))) {
        records += step.length;
        await topics.send(step);
      }
      const newVotes = voteReader(topics);
      const ours = await catchUp(topics, '--stage', 'chained', '--topology', packageFile('bench/peer/topology.yaml'));
      const ourVotes = await newVotes();
      const theirs = await peerCatchUp(topics, 'judge');
      votes.push(...agreement(kind, ourVotes, await newVotes()));
      const sides = { fixwatch: ours, peer: theirs, 'peer, decoding only': await peerCatchUp(topics, 'decode') };
      for (const [side, spent] of Object.entries(sides)) {
        const rate = Math.round(records / spent.cpuS);
        speeds.push([`${size} ${kind}s`, side, ...spentCells(spent), rate, (spent.cpuS / ours.cpuS).toFixed(1)]);
      }
    }
  });
  console.log(table(['fleet', 'pipeline', ...spentHeader, 'records per CPU-s', 'CPU against fixwatch'], speeds));
  console.log();
  console.log(table(['kind', 'detector', 'votes compared', 'crossed', 'other outcome', 'largest difference'], votes));
}
