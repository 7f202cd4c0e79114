import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import { connect } from '../../../src/app/connect.ts';
import { packageFile } from '../../../src/domain/package-files.ts';
import { movedAntenna } from '../../support/attacked-fleet.ts';
import { eventually, openDeployment } from '../../support/kafka.ts';
import { describeWith, python, pythonModules } from '../../support/needs.ts';
import { fixwatch } from '../../support/pipeline.ts';
import { alarmed } from './operating.ts';

const codecs = ['gzip', 'snappy', 'lz4', 'zstd'];
const example = (name) => readFileSync(packageFile('examples', name), 'utf8');
const inputSchema = () => JSON.parse(fixwatch(['topics', '--schema', 'observables']).stdout);

function runPython(script, { topology, prefix }, input = '') {
  const running = promisify(execFile)(python, ['-c', script, topology.kafka.brokers.join(), prefix]);
  running.child.stdin.end(input);
  return running;
}

/** The part of Confluent's REST interface that serializers use. */
async function openRegistry() {
  const registry = {
    schemas: [],
    subjects: new Set(),
    down: false,
    refused: 0,
    configRequests: 0,
    writing: 200,
    url: '',
  };
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const [, collection, name, id] = request.url.split(/[/?]/);
    const answer = (status, json) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(json));
    if (registry.down) return answer(503, { message: `unavailable (${++registry.refused})` });
    if (collection === 'config') return answer(403, { message: `not yours to ask (${++registry.configRequests})` });
    if (collection === 'schemas') {
      const schema = registry.schemas[id - 1];
      return schema ? answer(200, { schema }) : answer(404, { error_code: 40403, message: 'Schema not found' });
    }
    const { schema } = JSON.parse(body);
    if (id === undefined) {
      const known = registry.schemas.indexOf(schema) + 1;
      return known ? answer(200, { id: known }) : answer(404, { error_code: 40403, message: 'Schema not found' });
    }
    if (registry.writing !== 200) return answer(registry.writing, { message: 'against the policy' });
    registry.subjects.add(name);
    answer(200, { id: registry.schemas.indexOf(schema) + 1 || registry.schemas.push(schema) });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  registry.url = `http://127.0.0.1:${server.address().port}`;
  return registry;
}

export function otherClients(cluster) {
  it('with a Schema Registry, messages carry its ids, and its outage makes no dead letters', async () => {
    const registry = await openRegistry();
    const deployment = await openDeployment(cluster.brokers, { kafka: { registry: { url: registry.url } } });
    await deployment.worker('chained').ready();
    await deployment.wire.publish(['observables']);
    registry.down = true;
    await deployment.channel.write([{ topic: 'observables', key: 'roof', value: Buffer.from('0000000063', 'hex') }]);
    await eventually(() => expect(registry.refused).toBeGreaterThan(1));
    registry.down = false;
    await deployment.send(movedAntenna());
    await alarmed(deployment);
    expect((await deployment.records('dead-letters')).map(({ reason }) => reason)).toEqual([
      expect.stringContaining('id 99 names no Avro schema'),
    ]);
    expect(registry.subjects).toContain(`${deployment.prefix}.alerts-value`);
    for await (const [{ value }] of deployment.channel.read({ topic: 'alerts', partition: 0, offset: 0 })) {
      expect([value[0], JSON.parse(registry.schemas[value.readUInt32BE(1) - 1]).name]).toEqual([0, 'Alert']);
    }
  });

  it("leaves a Schema Registry's policy alone, needs no right to write what is there, and reports a refusal", async () => {
    const registry = await openRegistry();
    const deployment = await openDeployment(cluster.brokers, { kafka: { registry: { url: registry.url } } }, 1);
    registry.writing = 409;
    expect(await deployment.command(['run', '--stage', 'correlate'])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/alerts-value.*409.*against the policy/),
    });
    for (const writing of [200, 403]) {
      registry.writing = writing;
      expect(await deployment.command(['topics'])).toMatchObject({ status: 0 });
    }
    expect(registry.configRequests).toBe(0);
  });

  describeWith([pythonModules('confluent_kafka', 'fastavro')], 'a Python client written from the manual', () => {
    it('produces records, also under an older schema, and reads the alert; a wrong schema lands in dead letters', async () => {
      const deployment = await openDeployment(cluster.brokers);
      deployment.worker('chained');
      const schema = inputSchema();
      const older = {
        ...schema,
        fields: schema.fields.filter(({ name }) => !['navigation', 'clockOffset', 'control'].includes(name)),
      };
      const wrong = {
        ...schema,
        fields: schema.fields.map((field) => (field.name === 'sequence' ? { ...field, type: 'double' } : field)),
      };
      for (const [device, used] of [
        ['mast-7', schema],
        ['older', older],
        ['wrong', wrong],
      ]) {
        await runPython(example('produce.py').replaceAll('mast-7', device), deployment, JSON.stringify(used));
      }

      const consumer = spawn(python, ['-c', example('alerts.py'), cluster.brokers.join(), deployment.prefix]);
      onTestFinished(() => void consumer.kill('SIGKILL'));
      let printed = '';
      for (const stream of [consumer.stdout, consumer.stderr]) stream.on('data', (chunk) => (printed += chunk));
      for (const device of ['mast-7', 'older'])
        await eventually(() => expect(printed).toMatch(new RegExp(`firing critical .* on ${device}`)));
      await eventually(async () => expect(await deployment.records('dead-letters')).toHaveLength(200));
      const [letter] = await deployment.records('dead-letters');
      expect([Buffer.from(letter.key).toString(), letter.reason]).toEqual([
        'wrong',
        expect.stringMatching(/does not resolve to fixwatch.InputRecord/),
      ]);
    });

    it('and fixwatch read each other in all four codecs', async () => {
      const deployment = await openDeployment(cluster.brokers, {}, 1);
      // Larger than one block of any codec.
      const contentOf = (codec) => codec.repeat(100_000);
      for (const compression of codecs) {
        const { channel } = await connect(
          { ...deployment.topology, kafka: { ...deployment.topology.kafka, compression } },
          {},
        );
        await channel.write([{ topic: 'tracks', key: compression, value: Buffer.from(contentOf(compression)) }]);
        await channel.close();
      }
      const echo = `
import sys
from confluent_kafka import Consumer, Producer, TopicPartition
settings = {"bootstrap.servers": sys.argv[1]}
consumer = Consumer({**settings, "group.id": "echo", "enable.auto.commit": False})
consumer.assign([TopicPartition(sys.argv[2] + ".tracks", 0, 0)])
for message in consumer.consume(4, 120):
    producer = Producer({**settings, "compression.type": message.key().decode()})
    producer.produce(sys.argv[2] + ".features", key=message.key(), value=message.value())
    producer.flush()`;
      await runPython(echo, deployment);
      const echoed = [];
      for await (const messages of deployment.channel.read({ topic: 'features', partition: 0, offset: 0 })) {
        echoed.push(...messages.map(({ key, value }) => [String(key), String(value) === contentOf(String(key))]));
      }
      expect(echoed).toEqual(codecs.map((codec) => [codec, true]));
    });
  });
}
