// What src/kafka/internals.ts takes for granted. The shapes of the broker's answers are held by kafka.test.ts.
import { createRequire } from 'node:module';
import kafkajs from 'kafkajs';
import { expect, it, vi } from 'vitest';
import '../../src/kafka/kafka-transport.ts';
import { clusterOf, newKafka } from '../../src/kafka/internals.ts';

const require = createRequire(import.meta.url);
const config = { brokers: ['127.0.0.1:1'], logLevel: kafkajs.logLevel.NOTHING };

async function setsIdleTimer(client) {
  const [{ requestQueue }] = (await clusterOf(client).connectionPoolBuilder.build()).pool;
  requestQueue.throttledUntil = Date.now() + 60_000;
  requestQueue.scheduleCheckPendingRequests();
  const timer = requestQueue.throttleCheckTimeoutId;
  clearTimeout(timer);
  return timer !== null;
}

it('kafkajs is the version that was read, and has the requests that are made of it', () => {
  expect(require('kafkajs/package.json').version).toBe('2.2.4');
  const cluster = clusterOf(newKafka(config));
  expect(cluster).toMatchObject({
    isolationLevel: 0,
    targetTopics: new Set(),
    brokerPool: { metadataMaxAge: 300_000 },
  });
  const { prototype: broker } = require('kafkajs/src/broker');
  const requests =
    'findGroupCoordinator joinGroup syncGroup heartbeat leaveGroup offsetCommit offsetFetch fetch produce';
  expect(requests.split(' ').filter((name) => typeof broker[name] !== 'function')).toEqual([]);
});

it('our connections put an answer together from its parts, and then keep nothing of it', async () => {
  const [connection] = (await clusterOf(newKafka(config)).connectionPoolBuilder.build()).pool;
  const answers = [];
  connection.requestQueue.fulfillRequest = ({ correlationId, payload }) => answers.push([correlationId, ...payload]);
  const bytes = Buffer.from([0, 0, 0, 5, 0, 0, 0, 1, 7, 0, 0, 0, 5, 0, 0, 0, 2, 8]);
  for (const part of [bytes.subarray(0, 2), bytes.subarray(2, 11), bytes.subarray(11)]) connection.processData(part);
  expect([answers, connection.chunks]).toEqual([
    [
      [1, 7],
      [2, 8],
    ],
    [],
  ]);
});

it('our connections send a request, and then let go of what holds its bytes', async () => {
  const [{ requestQueue }] = (await clusterOf(newKafka(config)).connectionPoolBuilder.build()).pool;
  const sendRequest = vi.fn();
  const request = { entry: { correlationId: 1 }, expectResponse: true, sendRequest };
  requestQueue.push(request);
  request.sendRequest();
  expect([sendRequest.mock.calls.length, requestQueue.inflight.size]).toEqual([1, 1]);
});

it("our connections set no timer while idle, and another client's are as kafkajs made them", async () => {
  expect([await setsIdleTimer(newKafka(config)), await setsIdleTimer(new kafkajs.Kafka(config))]).toEqual([
    false,
    true,
  ]);
  expect(String(require('kafkajs/src/protocol/encoder').prototype.ensureAvailable)).toContain('nextPowerOfTwo');
});
