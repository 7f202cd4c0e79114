import { randomBytes } from 'node:crypto';
import kafkajs from 'kafkajs';
import { expect, it, onTestFinished, vi } from 'vitest';
import { newInputRecord } from '../../../src/domain/records.ts';
import { recordToJson } from '../../../src/formats/jsonl/write.ts';
import { KafkaChannel } from '../../../src/kafka/channel.ts';
import { Link } from '../../../src/kafka/link.ts';
import { kafkaSettings } from '../../../src/kafka/settings.ts';
import { line, silences, testReceiver } from '../../sinks/support.ts';
import { movedAntenna } from '../../support/attacked-fleet.ts';
import { scratchFile } from '../../support/files.ts';
import { distinctLines, eventually, openDeployment } from '../../support/kafka.ts';
import { alarmed } from './operating.ts';

const fileOf = (records) => scratchFile('rx.jsonl', records.map((record) => `${recordToJson(record)}\n`).join(''));
const devicesOf = async (deployment) => new Set((await deployment.records('status')).map(({ device }) => device));

export async function asAdmin({ topology, prefix }, request) {
  const admin = new kafkajs.Kafka({ brokers: topology.kafka.brokers, logLevel: kafkajs.logLevel.NOTHING }).admin();
  await admin.connect();
  await request(admin, `${prefix}.observables`).finally(() => admin.disconnect());
}

const addPartitions = (deployment, count) =>
  asAdmin(deployment, (admin, topic) => admin.createPartitions({ topicPartitions: [{ topic, count }] }));

async function sendLines({ wire, channel }, lines) {
  await wire.publish(['alerts']);
  await channel.write(lines.map((each) => ({ topic: 'alerts', key: each.id, value: wire.encode('alerts', each) })));
}

export function mishaps(cluster) {
  it('questions about known and new topics at once cost no connection', async () => {
    const { topology } = await openDeployment(cluster.brokers);
    const link = new Link(kafkaSettings(topology, {}), expect.fail, new AbortController().signal);
    onTestFinished(() => link.close());
    const closed = vi.spyOn(link, 'close');
    const channel = new KafkaChannel(link);
    await channel.places('status');
    const places = await Promise.all(['status', 'state', 'alerts'].map((topic) => channel.places(topic)));
    expect(places.map(({ length }) => length)).toEqual([3, 3, 1]);
    expect(closed).not.toHaveBeenCalled();
  });

  it('partitions with more backlog than one answer holds take turns', async () => {
    const { channel } = await openDeployment(cluster.brokers, {}, 10);
    const cursors = (await channel.places('observables')).map((place) => ({ ...place, offset: 0 }));
    const backlog = cursors.flatMap(({ topic, partition }) =>
      Array.from({ length: 6 }, () => ({ topic, partition, key: 'rx', value: randomBytes(480_000) })),
    );
    await channel.write(backlog);
    while (cursors.some(({ offset }) => offset < 6)) {
      for (const { partition, next } of await channel.poll(cursors.map((cursor) => ({ ...cursor }))))
        cursors[partition].offset = next;
      const offsets = cursors.map(({ offset }) => offset);
      expect(Math.max(...offsets) - Math.min(...offsets)).toBeLessThanOrEqual(3);
    }
  });

  it('a recording that is ingested again changes nothing', async () => {
    const deployment = await openDeployment(cluster.brokers, {}, 1);
    const file = fileOf(movedAntenna('roof', 90));
    for (const _ of [1, 2]) expect(await deployment.command(['ingest', file])).toMatchObject({ status: 0 });
    await deployment.send(movedAntenna('last', 5));
    deployment.worker('chained');
    await eventually(async () => expect(await devicesOf(deployment)).toContain('last'));
    expect(await deployment.records('alerts')).toEqual([]);
    expect(Math.max(...(await deployment.records('status')).map(({ timeS }) => timeS))).toBeLessThan(90);
  });

  it('every process refuses to run once partitions have been added, and says why', async () => {
    const deployment = await openDeployment(cluster.brokers, {}, 2);
    await deployment.send(movedAntenna());
    const running = deployment.worker('chained');
    await alarmed(deployment);
    await addPartitions(deployment, 5);
    const refusal = { status: 2, stderr: expect.stringMatching(/observables has 5 partitions and was set up with 2/) };
    expect({ status: await running.exited, stderr: running.stderr }).toMatchObject(refusal);
    const commands = [['run', '--port', '0'], ['ingest', fileOf(movedAntenna())], ['accept', 'roof'], ['topics']];
    for (const command of commands) expect(await deployment.command(command)).toMatchObject(refusal);
  });

  it('so does a worker whose topics grew under version 0.1.0, which recorded no count', async () => {
    const deployment = await openDeployment(cluster.brokers, {}, 2);
    const partitions = [0, 1].map((partition) => ({ partition, offset: '0' }));
    await asAdmin(deployment, (admin, topic) =>
      admin.setOffsets({ groupId: `${deployment.prefix}.chained`, topic, partitions }),
    );
    await addPartitions(deployment, 5);
    await eventually(async () => expect(await deployment.channel.places('observables')).toHaveLength(5));
    expect(await deployment.command(['run'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('set up with 2'),
    });
  });

  it('a device whose snapshot is damaged keeps its alert, until `accept`', async () => {
    const deployment = await openDeployment(cluster.brokers, {}, 1);
    const records = movedAntenna('roof', 400);
    await deployment.send(records.slice(0, 130));
    const first = deployment.worker('chained');
    await alarmed(deployment);
    await first.ready();
    await first.signal('SIGTERM');
    const { id } = (await deployment.records('alerts')).at(-1);
    // The next restore reads all of the state topic, as it does once a group's offsets have been reset.
    await asAdmin(deployment, (admin, topic) =>
      admin.setOffsets({
        groupId: `${deployment.prefix}.chained`,
        topic,
        partitions: [{ partition: 0, offset: '130' }],
      }),
    );
    const value = Buffer.concat([Buffer.from('0000000000000082', 'hex'), Buffer.from('FXWS and then rubbish')]);
    await deployment.channel.write([{ topic: 'state', partition: 0, key: 'chained/observables/0/roof', value }]);

    const second = deployment.worker('chained');
    await deployment.send(records.slice(130));
    const latest = async () => (await deployment.records('status')).at(-1);
    await eventually(async () => expect((await latest()).timeS).toBeGreaterThan(260));
    expect(second.stderr).toContain('is damaged');
    expect(await latest()).toMatchObject({ trust: { position: 'untrusted' }, alert: { id } });
    await deployment.command(['accept', 'roof']);
    await eventually(async () =>
      expect((await deployment.records('alerts')).at(-1)).toMatchObject({ id, state: 'resolved' }),
    );
  });

  it('a worker at its limit skips new devices, says so, and goes on with those that it has', async () => {
    const deployment = await openDeployment(cluster.brokers, { kafka: { maxDevices: 5 } }, 1);
    const records = movedAntenna();
    const flood = Array.from({ length: 100 }, (_, index) => newInputRecord({ ...records[0], device: `id-${index}` }));
    await deployment.send([...records.slice(0, 50), ...flood, ...records.slice(50)]);
    const worker = deployment.worker('chained');
    await alarmed(deployment);
    expect((await devicesOf(deployment)).size).toBe(5);
    expect((await worker.get('/metrics')).text).toContain('reason="device limit"} 96');
    expect(worker.stderr).toContain('raise kafka.maxDevices');
  });

  it('an alarm overtakes 10,000 warnings in the topic, and is not sent again when its turn comes', async () => {
    const receiver = await testReceiver();
    const deployment = await openDeployment(cluster.brokers, {
      sinks: { alerts: [{ type: 'webhook', url: receiver.url }] },
    });
    const warnings = silences(10_000);
    await sendLines(deployment, [...warnings.slice(0, 3), line({ id: 'early' }), ...warnings.slice(3), line()]);
    deployment.worker('notify');
    await eventually(() => expect(receiver.taken.length).toBeGreaterThan(7));
    expect(receiver.taken.slice(0, 7).map(({ body }) => body.id)).toEqual([
      'early',
      'a1',
      ...warnings.slice(0, 5).map(({ id }) => id),
    ]);
  });

  it('the next `notify` worker ends the markers of an incident that had just ended, and then the incident', async () => {
    const receiver = await testReceiver();
    const sinks = { alerts: [{ type: 'alertmanager', url: receiver.url, holdS: 8, resendS: 1 }] };
    const deployment = await openDeployment(cluster.brokers, { sinks });
    const firing = () => {
      const posts = receiver.taken.flatMap(({ body }) => body ?? []);
      return [...new Map(posts.map((post) => [JSON.stringify(post.labels), post])).values()]
        .filter(({ startsAt, endsAt }) => endsAt > startsAt)
        .map(({ labels }) => labels.alertname);
    };
    const incident = line({ id: 'area', scope: 'area', devices: ['roof', 'mast'] });
    const first = deployment.worker('notify');
    await first.ready();
    await sendLines(deployment, [line(), incident, { ...incident, revision: 1, state: 'resolved' }]);
    await eventually(() => expect(firing()).toContain('GnssIncidentMember'));
    await first.signal('SIGKILL');
    deployment.worker('notify');
    await eventually(() => expect(firing()).toEqual(['GnssDevice']));
  });

  it('names with half a surrogate pair stay apart, and raise their alerts', async () => {
    const deployment = await openDeployment(cluster.brokers, {}, 1);
    const file = fileOf(['rx\ud800', 'rx\ud801'].flatMap((device) => movedAntenna(device)));
    expect(await deployment.command(['ingest', file])).toMatchObject({ status: 0 });
    deployment.worker('chained');
    await eventually(async () =>
      expect(new Set(distinctLines(await deployment.records('alerts')).map(({ devices }) => devices[0]))).toEqual(
        new Set(['rx\\ud800', 'rx\\ud801']),
      ),
    );
  });
}
