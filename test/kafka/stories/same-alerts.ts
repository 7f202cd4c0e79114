import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { alertJson } from '../../../src/domain/alerts.ts';
import { recordToJson } from '../../../src/formats/jsonl/write.ts';
import { injectAttack } from '../../../src/simulation/attacks/receiver-attacks.ts';
import { simulateReceiver } from '../../../src/simulation/receiver/receiver.ts';
import { loadTopology } from '../../../src/topology/topology.ts';
import { deviceLines, eventually, openDeployment, plain } from '../../support/kafka.ts';
import { describeWith, recording, recordings } from '../../support/needs.ts';
import { fixwatch, jsonLines, scratchFolder } from '../../support/pipeline.ts';
import { distantSites, forgeOneClock, siteFiles, twoAntennas } from '../../support/site.ts';

async function expectAsScan(brokers, files, stagesOf, { site = ['--fixed'], only = undefined } = {}) {
  const topology = only ? ['--topology', 'papers'] : [];
  const embedded = deviceLines(jsonLines(fixwatch(['scan', '--json', ...site, ...topology, ...files]).stdout));
  expect(embedded.length).toBeGreaterThan(0);
  // The time-outs are not under test, and twenty processes start slowly on a busy machine.
  const deployment = await openDeployment(
    brokers,
    { only, fleet: {}, kafka: { voteWaitS: 600, sessionTimeoutS: 60 } },
    2,
  );
  expect((await deployment.command(['ingest', ...site, ...files])).status).toBe(0);
  const workers = stagesOf(deployment.topology).map((stage) => deployment.worker(stage));
  const lines = async () => plain(deviceLines(await deployment.records('alerts')).map(alertJson));
  await eventually(async () => expect((await lines()).length).toBeGreaterThanOrEqual(embedded.length));
  // Lines that `scan` does not give could still follow, so each stage in turn must have finished.
  for (const worker of workers) {
    await eventually(async () =>
      expect((await worker.get('/metrics')).text).not.toMatch(/^fixwatch_consumer_lag_records.* [1-9]/m),
    );
    expect(await worker.signal('SIGTERM')).toBe(0);
  }
  expect(await lines()).toEqual(embedded);
  return embedded;
}

export function sameAlerts(cluster) {
  it('a simulated recording gives the alerts of `scan` when staged in one process', async () => {
    const file = join(scratchFolder(), 'roof.jsonl');
    const records = injectAttack(simulateReceiver({ durationS: 200 }), {
      kind: 'position-step',
      startS: 100,
      endS: 140,
    });
    writeFileSync(file, [...records].map((record) => recordToJson(record)).join('\n'));
    await expectAsScan(cluster.brokers, [file], ({ detectors }) => [
      ['prepare', ...detectors.map(({ name }) => name), 'fuse'].join(),
    ]);
  });

  it.each(['chained', 'staged'])(
    "a site's two antennas give the alerts of `scan` when %s, through a crash",
    async (form) => {
      const { inventory, files } = siteFiles(twoAntennas());
      const embedded = deviceLines(jsonLines(fixwatch(['scan', '--json', '--inventory', inventory, ...files]).stdout));
      expect(embedded).toHaveLength(4);
      const deployment = await openDeployment(cluster.brokers, { fleet: { saveS: 0.2 }, kafka: { voteWaitS: 600 } });
      const stages =
        form === 'chained'
          ? form
          : ['prepare', ...deployment.topology.detectors.map(({ name }) => name), 'fuse'].join();
      const lines = async () => plain(deviceLines(await deployment.records('alerts')).map(alertJson));
      const first = deployment.worker(stages);
      await eventually(async () => expect((await first.get('/readyz')).status).toBe(200));
      const ingest = deployment.command([
        'ingest',
        '--inventory',
        inventory,
        ...files.map((file) => `file:${file}?speed=25`),
      ]);
      await eventually(async () => expect(await lines()).not.toEqual([]));
      await first.signal('SIGKILL');
      deployment.worker(stages);
      expect((await ingest).status).toBe(0);
      await eventually(async () => expect(await lines()).toEqual(embedded));
      const places = await deployment.channel.places('observables');
      const ends = await Promise.all(places.map((place) => deployment.channel.offsetOf(place, 'end')));
      expect(ends.filter((end) => end > 0)).toHaveLength(2);
    },
  );

  it("the fleet's word on a forged ephemeris reaches the device's partition", async () => {
    const deployment = await openDeployment(cluster.brokers, { only: ['fleet-navigation', 'motion'] });
    const seconds = distantSites(forgeOneClock);
    deployment.worker('chained,correlate');
    await deployment.send(seconds.slice(0, 45).flat());
    await eventually(async () =>
      expect((await deployment.records('observables')).filter(({ contradiction }) => contradiction)).toHaveLength(1),
    );
    await deployment.send(seconds.slice(45, 50).flat());
    await eventually(async () =>
      expect(await deployment.records('alerts')).toMatchObject([{ devices: ['site-3'], cause: 'spoofing' }]),
    );
  });

  describeWith([recordings], 'recorded attacks give the alerts of `scan`', () => {
    const files = [
      'attacks/jammertest-2024-drive.ubx.gz',
      'attacks/px4-hover-spoofed.ulg.gz',
      'flights/px4-hover-clean.ulg.gz',
    ].map(recording);

    it('chained', () => expectAsScan(cluster.brokers, files, () => ['chained']));

    it("by the papers' detectors alone, each in its own process", { timeout: 300_000 }, async () => {
      const only = loadTopology('papers').detectors.map(({ name }) => name);
      const lines = await expectAsScan(cluster.brokers, files, () => ['prepare', ...only, 'fuse'], { site: [], only });
      const alarmed = lines.filter(({ severity, cause }) => severity === 'warning' && cause === 'spoofing');
      expect(alarmed.flatMap(({ devices }) => devices)).toContainEqual(expect.stringContaining('jammertest'));
      expect(JSON.stringify(lines)).not.toContain('px4-hover-clean');
    });

    it('staged, with each detector in its own process', { timeout: 600_000 }, () =>
      expectAsScan(cluster.brokers, files, ({ detectors }) => [
        'prepare',
        ...detectors.map(({ name }) => name),
        'fuse',
      ]),
    );
  });
}
