import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { Random } from '../../src/domain/random.ts';
import { eventually, testReceiver, yamlFile } from '../sinks/support.ts';
import { serve, startWatch } from '../support/live.ts';
import { scratchFolder } from '../support/pipeline.ts';
import { short } from './support.ts';

const kills = short ? 12 : 200;
const home = { latitudeDeg: 60, longitudeDeg: 25 };
/** On the feed's own clock, which runs only while a `watch` is connected. */
const [attackEveryS, cleanS] = [8, 60];

it(`${kills} kills of \`watch\` at random instants leave each attack with exactly one id`, {
  timeout: 1_200_000,
}, async () => {
  const random = new Random(1);
  let [timeS, attacked, lastAttack] = [0, 0, Number.POSITIVE_INFINITY];
  let [onConnection, onPage] = [() => {}, () => {}];

  /** Device n appears at `n * attackEveryS`, is moved by 11 km a minute later, and stays so. */
  function nextSecond() {
    timeS++;
    const newest = Math.min(lastAttack, Math.floor(timeS / attackEveryS));
    const numbers = Array.from({ length: 24 }, (_, back) => newest - back).filter((number) => number >= 0);
    return numbers.map((number) => {
      const moved = timeS >= number * attackEveryS + cleanS;
      if (moved) attacked = Math.max(attacked, number + 1);
      const fix = {
        ...home,
        latitudeDeg: home.latitudeDeg + (moved ? 0.1 + 0.01 * (number % 50) : 1e-6 * (timeS % 7)),
      };
      return `${JSON.stringify({ device: `rx-${number}`, kind: 'receiver', uptimeS: timeS, fix })}\n`;
    });
  }
  const port = await serve(async (socket) => {
    onConnection();
    for (; !socket.destroyed && socket.writable; await sleep(15)) socket.write(nextSecond().join(''));
  });
  const receiver = await testReceiver(() => onPage() ?? 200);
  const topology = yamlFile({
    inventory: yamlFile({ defaults: { surveyed: home } }, 'inventory.yaml'),
    sinks: { alerts: [{ type: 'webhook', url: receiver.url }] },
  });
  const state = scratchFolder();
  const start = () => startWatch(['--topology', topology, '--state', state, `tcp://127.0.0.1:${port}?maxDevices=5000`]);

  for (let kill = 0; kill < kills; kill++) {
    const watch = start();
    const connected = new Promise((resolve) => (onConnection = resolve));
    const paged = new Promise((resolve) => (onPage = () => void resolve()));
    const moments = [
      () => sleep(random.uniform(0, 500)),
      () => connected.then(() => sleep(random.uniform(0, 600))),
      () => paged,
      () => paged.then(() => sleep(random.uniform(0, 50))),
    ];
    await Promise.race([random.pick(moments)(), once(watch.child, 'exit')]);
    expect(await watch.stop('SIGKILL'), watch.stderr).toBeNull();
  }

  lastAttack = Math.floor(timeS / attackEveryS);
  const last = start();
  const linesOf = (number) =>
    receiver.taken
      .map(({ body }) => body)
      .filter(({ scope, devices }) => scope === 'device' && devices[0] === `rx-${number}`);
  const numbers = Array.from({ length: lastAttack + 1 }, (_, number) => number);
  await eventually(() => expect(numbers.filter((number) => linesOf(number).length === 0)).toEqual([]));
  expect(await last.stop()).toBe(0);
  expect(attacked).toBe(numbers.length);
  expect(numbers.filter((number) => new Set(linesOf(number).map(({ id }) => id)).size !== 1)).toEqual([]);
  const contents = new Map();
  for (const { body } of receiver.taken) {
    const name = `${body.id} ${body.revision}`;
    expect(body).toEqual(contents.get(name) ?? body);
    contents.set(name, body);
  }
  console.info(`${kills} kills, ${attacked} attacks, ${receiver.taken.length - contents.size} lines repeated.`);
});
