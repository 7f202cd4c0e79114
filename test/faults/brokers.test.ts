import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { startLocal } from '../../scripts/broker/local.ts';
import { missingForJars } from '../../scripts/broker/maven.ts';
import { recordToJson } from '../../src/formats/jsonl/write.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { attacksFromS, playFleet } from '../support/attacked-fleet.ts';
import { eventually, openDeployment } from '../support/kafka.ts';
import { describeWith } from '../support/needs.ts';
import { openRelay, short } from './support.ts';

const asLines = (records) => records.map((record) => `${recordToJson(record)}\n`).join('');

/** A receiver that goes on sending through an ingest of its own, whatever else happens. */
function steadyReceiver(deployment, device) {
  const ingest = deployment.start(['ingest', '-', '--buffer', join(deployment.folder, device)]);
  const records = simulateReceiver({ device, profile: 'nmea', rateHz: 2, durationS: Number.POSITIVE_INFINITY });
  ingest.child.stdin.on('error', () => {});
  const timer = setInterval(() => ingest.child.stdin.write(asLines([records.next().value])), 500);
  onTestFinished(() => clearInterval(timer));
  return ingest;
}

describeWith([missingForJars], 'a fleet under attack while Kafka fails', () => {
  describe('on one broker', () => {
    let cluster;
    let relay;
    beforeAll(async () => {
      relay = await openRelay();
      cluster = await startLocal({ relayPort: relay.port });
      relay.target = cluster.relayTarget;
    });
    afterAll(async () => {
      relay?.close();
      await cluster?.stop();
    });

    it('an ingest that is cut off, and restarted meanwhile, sends everything in order afterwards', async () => {
      const deployment = await openDeployment(cluster.brokers, { kafka: { silentS: 2 } });
      const play = await playFleet(deployment);
      const remote = { kafka: { brokers: [`127.0.0.1:${relay.port}`] } };
      const inventory = join(deployment.folder, 'inventory.yaml');
      const sites = play.seconds.flat().filter(({ site }) => site !== null);
      writeFileSync(
        inventory,
        JSON.stringify({
          devices: Object.fromEntries(
            sites.map(({ device, site }) => [device, { site: site.name, fixed: site.fixed }]),
          ),
        }),
      );
      const startIngest = () =>
        deployment.start(
          [
            'ingest',
            'stdin:?silence=3600',
            '--port',
            '0',
            '--inventory',
            inventory,
            '--buffer',
            join(deployment.folder, 'buffer'),
          ],
          remote,
        );
      const type = (ingest, fromS, toS) => ingest.child.stdin.write(asLines(play.seconds.slice(fromS, toS).flat()));
      const buffered = async (ingest) => Number((await ingest.get('/metrics')).text.match(/topic="buffer".* (\d+)/)[1]);
      deployment.worker('chained');
      const first = startIngest();
      type(first, 0, attacksFromS - 5);
      await eventually(async () =>
        expect((await deployment.entries('telemetry')).length).toBeGreaterThanOrEqual(
          play.seconds
            .slice(0, attacksFromS - 5)
            .flat()
            .filter(({ kind }) => kind === 'vehicle').length,
        ),
      );
      await play.caughtUp(attacksFromS - 5);

      relay.cut();
      type(first, attacksFromS - 5, attacksFromS + 30);
      await eventually(async () =>
        expect(await buffered(first)).toBeGreaterThanOrEqual(
          play.seconds.slice(attacksFromS - 5, attacksFromS + 30).flat().length,
        ),
      );
      await eventually(async () =>
        expect((await deployment.records('alerts')).map(({ cause }) => cause)).toContain('silent'),
      );
      await eventually(async () => expect((await first.get('/readyz')).status).toBe(503));
      await first.signal('SIGKILL');

      const second = startIngest();
      type(second, attacksFromS + 30, -1);
      second.child.stdin.end();
      await eventually(() => expect(second.stderr).toContain('trying again'));
      relay.isCut = false;
      expect(await second.exited).toBe(0);
      await play.caughtUp(Number.POSITIVE_INFINITY);
      await play.expectSameAlarms();
    });

    it('a broker restart loses nothing, and makes no device silent that kept sending', async () => {
      const silentS = short ? 10 : 15;
      const deployment = await openDeployment(cluster.brokers, { kafka: { silentS } });
      const play = await playFleet(deployment);
      const worker = deployment.worker('chained');
      const ingest = steadyReceiver(deployment, 'steady');
      const causesOfSteady = async () =>
        (await deployment.records('alerts')).filter(({ devices }) => devices[0] === 'steady').map(({ cause }) => cause);
      await eventually(async () =>
        expect((await deployment.records('status')).some(({ device, timeS }) => device === 'steady' && timeS > 0)).toBe(
          true,
        ),
      );
      await play.intoTheAttack();

      const playing = play.until(Number.POSITIVE_INFINITY);
      await cluster.kill(0);
      await eventually(async () => expect((await worker.get('/readyz')).status).toBe(503));
      expect((await worker.get('/healthz')).status).toBe(200);
      // The outage has to outlast the time-out.
      await sleep(1000 * silentS);
      await cluster.revive(0);
      await playing;
      await play.caughtUp();
      await play.expectSameAlarms();
      expect(await causesOfSteady()).not.toContain('silent');

      await ingest.signal('SIGKILL');
      await eventually(async () => expect(await causesOfSteady()).toContain('silent'));
    });
  });

  it.skipIf(short)(
    'the loss of one broker of three loses nothing',
    async () => {
      const cluster = await startLocal({ nodes: 3 });
      onTestFinished(() => cluster.stop());
      const deployment = await openDeployment(cluster.brokers);
      const play = await playFleet(deployment);
      deployment.worker('chained');
      await play.intoTheAttack();
      const playing = play.until(attacksFromS + 60);
      await cluster.kill(0);
      await playing;
      await play.expectSameLines();
    },
    600_000,
  );
});
