import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { missingForBrokers, startBrokers } from '../../scripts/broker/start.ts';
import { newInputRecord } from '../../src/domain/records.ts';
import { loadTopology } from '../../src/topology/topology.ts';
import { alarmsOf, attacksFromS, playFleet } from '../support/attacked-fleet.ts';
import { distinctLines, eventually, openDeployment } from '../support/kafka.ts';
import { describeWith } from '../support/needs.ts';
import { openWebhook, short } from './support.ts';

const detectors = loadTopology().detectors.map(({ name }) => name);
const nameOf = ({ id, revision }) => `${id} ${revision}`;
const holds = (worker, count) =>
  eventually(() => expect(worker.stderr.match(/holds \d+/g)?.at(-1)).toBe(`holds ${count}`));

async function expectNotified(deployment, hook, repeatsAllowed = 0) {
  await eventually(async () => {
    const lines = distinctLines(await deployment.records('alerts'));
    expect([...new Set(hook.lines.map(nameOf))].sort()).toEqual(lines.map(nameOf).sort());
  });
  expect(hook.lines.length - new Set(hook.lines.map(nameOf)).size).toBeLessThanOrEqual(repeatsAllowed);
}

async function expectOneIncident(deployment, play) {
  // How soon the detectors see the recovery is not the matter here.
  await deployment.send(
    play.jammed.map((device) => newInputRecord({ device, control: 'accept', receivedAtMs: Date.now() })),
  );
  await eventually(async () => {
    const lines = distinctLines(await deployment.records('alerts')).filter(({ scope }) => scope === 'area');
    const site = lines.filter(({ devices }) => devices.includes(play.jammed[0]));
    expect(new Set(site.map(({ id }) => id)).size).toBe(1);
    expect(site.at(-1)).toMatchObject({ state: 'resolved', devices: play.jammed });
  });
}

describeWith([missingForBrokers], 'a fleet under attack while workers fail', () => {
  let cluster;
  beforeAll(async () => {
    cluster = await startBrokers();
  });
  afterAll(() => cluster?.stop());

  it('kill -9 of the chained worker loses nothing and notifies nobody twice', async () => {
    const hook = await openWebhook();
    const deployment = await openDeployment(cluster.brokers, {
      sinks: { alerts: [{ type: 'webhook', url: hook.url }] },
    });
    const play = await playFleet(deployment);
    const fleetWorker = deployment.worker('correlate,notify');
    const first = deployment.worker('chained');
    await play.intoTheAttack();
    const playing = play.until(attacksFromS + 40);
    await first.signal('SIGKILL');
    deployment.worker('chained');
    await playing;
    // The attack is played far faster than it lasts, and would otherwise be over before the restart.
    await play.caughtUp();
    await play.expectSameLines();
    await expectOneIncident(deployment, play);
    await expectNotified(deployment, hook);
    expect(await fleetWorker.signal('SIGTERM')).toBe(0);
  });

  it('kill -9 of each stage in turn gives the same lines', async () => {
    const hook = await openWebhook();
    const sinks = { alerts: [{ type: 'webhook', url: hook.url }] };
    const deployment = await openDeployment(cluster.brokers, { sinks, kafka: { voteWaitS: 600 } }, 2);
    const play = await playFleet(deployment);
    const stages = ['prepare', detectors.join(), 'fuse', ...(short ? ['correlate,notify'] : ['correlate', 'notify'])];
    const workers = stages.map((stage) => deployment.worker(stage));
    await play.intoTheAttack();
    for (const [turn, stage] of stages.entries()) {
      const playing = play.until(attacksFromS + 20 + 12 * turn);
      await sleep(100);
      await workers[turn].signal('SIGKILL');
      deployment.worker(stage);
      await playing;
      if (!short || turn === 0) await play.caughtUp();
    }
    await play.expectSameLines();
    await expectOneIncident(deployment, play);
    // The one line that was delivered but not yet committed may come again, under its own id and revision.
    await expectNotified(deployment, hook, 1);
  });

  it.skipIf(short)(
    'a dead detector delays alerts by a bounded time, is named, and its late votes still count',
    async () => {
      const deployment = await openDeployment(cluster.brokers, { kafka: { voteWaitS: 600 } }, 1);
      const play = await playFleet(deployment);
      const victim = play.lines.find(
        ({ cause, evidence }) => cause === 'jamming' && evidence[0].weight === 'sufficient',
      ).evidence[0].detector;
      const others = deployment.worker(['prepare', ...detectors.filter((name) => name !== victim)].join());
      const [detector, patient] = [deployment.worker(victim), deployment.worker('fuse')];
      await play.until(attacksFromS - 4);
      await play.caughtUp();
      await Promise.all([detector.signal('SIGKILL'), patient.signal('SIGTERM')]);

      await play.until(attacksFromS + 30);
      await eventually(async () =>
        expect((await others.get('/metrics')).text).not.toMatch(/^fixwatch_consumer_lag_records.* [1-9]/m),
      );
      const fuser = deployment.worker('fuse', { kafka: { voteWaitS: 0.5 } });
      await play.caughtUp();
      const meanwhile = await deployment.records('alerts');
      expect(meanwhile.length).toBeGreaterThan(0);
      for (const line of meanwhile.filter(({ state, site }) => state === 'firing' && site !== 'zurich')) {
        expect(line.missingDetectors).toContain(victim);
      }
      expect((await fuser.get('/metrics')).text).toMatch(new RegExp(`detector="${victim}".* [1-9]`));

      await deployment.worker(victim).ready();
      const jamming = (lines) => alarmsOf(lines).filter((alarm) => play.jammed.includes(alarm.split(' ')[0]));
      await eventually(async () =>
        expect(jamming(await deployment.records('alerts')).length).toBeGreaterThanOrEqual(play.jammed.length),
      );
      await play.toTheEnd();
      await play.expectSameAlarms();
    },
  );

  it('a worker frozen past its session time-out does no harm when it wakes', async () => {
    const hook = await openWebhook();
    const deployment = await openDeployment(cluster.brokers, {
      sinks: { alerts: [{ type: 'webhook', url: hook.url }] },
    });
    const play = await playFleet(deployment);
    const frozen = deployment.worker('chained,correlate,notify');
    await play.intoTheAttack();
    const playing = play.until(attacksFromS + 40);
    frozen.child.kill('SIGSTOP');
    const heir = deployment.worker('chained,correlate,notify');
    await playing;
    await play.caughtUp();
    frozen.child.kill('SIGCONT');
    await play.until(attacksFromS + 70);
    await frozen.ready();
    // What the woken worker wrote must not have spoilt the saved state.
    await heir.signal('SIGKILL');
    await play.expectSameLines();
    await expectOneIncident(deployment, play);
    await expectNotified(deployment, hook, 2);
  });

  it('workers join and leave', async () => {
    const hook = await openWebhook();
    const sinks = { alerts: [{ type: 'webhook', url: hook.url }] };
    const deployment = await openDeployment(cluster.brokers, { sinks, kafka: { sessionTimeoutS: 30 } }, 4);
    const play = await playFleet(deployment);
    const first = deployment.worker('chained,notify');
    await play.intoTheAttack();
    const second = deployment.worker('chained,notify');
    await Promise.all([
      play.until(attacksFromS + 30),
      eventually(() => expect(second.stderr).toContain('chained holds 4')),
    ]);
    const playing = play.until(attacksFromS + 60);
    expect(await first.signal('SIGTERM')).toBe(0);
    await playing;
    await play.expectSameLines();
    await expectNotified(deployment, hook);
  });

  it.skipIf(short)('a sink that is down loses nothing and holds up no other', async () => {
    const [broken, sound] = [await openWebhook(), await openWebhook()];
    const alerts = [broken, sound].map(({ url }, index) => ({ type: 'webhook', name: `hook-${index}`, url }));
    const deployment = await openDeployment(cluster.brokers, { sinks: { alerts } }, 1);
    const play = await playFleet(deployment);
    broken.down = true;
    const first = deployment.worker('chained,notify');
    await play.expectSameLines();
    await expectNotified(deployment, sound);
    expect(await first.signal('SIGTERM')).toBe(0);
    broken.down = false;
    await holds(deployment.worker('notify'), 1);
    await expectNotified(deployment, broken);
    await expectNotified(deployment, sound);
  });

  it('poison messages become dead letters, and the rest is unharmed', async () => {
    const deployment = await openDeployment(cluster.brokers);
    const play = await playFleet(deployment);
    const worker = deployment.worker('chained');
    await play.intoTheAttack();
    const [key] = play.jammed;
    const encode = (fields) => deployment.wire.encode('observables', newInputRecord({ device: key, ...fields }));
    const sound = encode({ uptimeS: 1 });
    const poison = [
      [Buffer.from('{"device": "json"}'), /neither an Avro/],
      [null, /no value/],
      [sound.subarray(0, -3), /ends before/],
      [Buffer.concat([sound, sound]), /does not end where/],
      [Buffer.from('c3010102030405060708', 'hex'), /schema 0102030405060708 is not in/],
      [Buffer.from('0000000007', 'hex'), /id 7 needs kafka.registry/],
      [encode({ uptimeS: Number.NaN }), /NaN/],
      [encode({ device: 'another' }), /key must be/],
    ];
    await deployment.channel.write(poison.map(([value]) => ({ topic: 'observables', key, value })));
    await play.expectSameLines();
    const letters = new Map((await deployment.records('dead-letters')).map(({ offset, reason }) => [offset, reason]));
    expect([...letters.values()]).toEqual(poison.map(([, reason]) => expect.stringMatching(reason)));
    expect((await worker.get('/metrics')).text).toMatch(/reason="dead letter".* [1-9]/);
  });
});
