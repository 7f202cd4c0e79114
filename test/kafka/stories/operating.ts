import { expect, it } from 'vitest';
import { isAlarm } from '../../../src/domain/alerts.ts';
import { movedAntenna } from '../../support/attacked-fleet.ts';
import { distinctLines, eventually, launch, openDeployment } from '../../support/kafka.ts';
import { jsonLines } from '../../support/pipeline.ts';

const lastLine = async (deployment) => distinctLines(await deployment.records('alerts')).at(-1);
export const alarmed = (deployment) => eventually(async () => expect(isAlarm(await lastLine(deployment))).toBe(true));

export function operating(cluster) {
  it('an alarm outlives a restart under a changed topology, shows on any console, and ends with `accept`', async () => {
    const deployment = await openDeployment(cluster.brokers);
    const records = movedAntenna('roof', 200);
    await deployment.send(records.slice(0, 130));
    const first = deployment.worker('chained');
    await alarmed(deployment);
    await first.ready();
    expect(await first.signal('SIGTERM')).toBe(0);

    deployment.worker('chained', { detectors: { barometer: false } });
    await deployment.send(records.slice(120));
    await eventually(async () => expect((await deployment.records('status')).at(-1).timeS).toBeGreaterThan(190));
    expect((await deployment.records('status')).at(-1)).toMatchObject({
      trust: { position: 'untrusted' },
      alert: { id: (await lastLine(deployment)).id },
    });

    const reporter = deployment.worker('console');
    await reporter.ready();
    expect((await reporter.get('/metrics')).text).toContain('device="roof"');

    expect(await deployment.command(['accept', 'cellar'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('no device "cellar"'),
    });
    expect((await deployment.command(['accept', 'roof'])).status).toBe(0);
    await eventually(async () =>
      expect(await lastLine(deployment)).toMatchObject({
        state: 'resolved',
        summary: expect.stringContaining('accepted'),
      }),
    );
  });

  it('a device whose ingest has died falls silent, and is retired in the end', async () => {
    const deployment = await openDeployment(cluster.brokers, {
      kafka: { silentS: 1 },
      fleet: { retireS: 5, saveS: 1 },
    });
    await deployment.send(movedAntenna('roof', 20));
    deployment.worker('chained');
    await eventually(async () =>
      expect((await deployment.entries('status')).at(-1)).toMatchObject({ key: 'roof', record: null }),
    );
    await eventually(async () =>
      expect(distinctLines(await deployment.records('alerts'))).toMatchObject([
        { state: 'firing', cause: 'silent' },
        { state: 'resolved', summary: expect.stringContaining('no longer expected') },
      ]),
    );
  });

  it('`replay` lists what a changed topology would have said differently, and writes nothing', async () => {
    const deployment = await openDeployment(cluster.brokers);
    await deployment.send(movedAntenna());
    const worker = deployment.worker('chained');
    await alarmed(deployment);
    await worker.ready();
    await worker.signal('SIGTERM');
    const before = await deployment.records('alerts');

    const replay = ['replay', '--json', '--from', '2020-01-01'];
    expect(await deployment.command(replay)).toMatchObject({ status: 0, stdout: '' });
    const blind = await deployment.command(replay, { only: ['barometer'] });
    expect(blind.status).toBe(1);
    expect(jsonLines(blind.stdout).map(({ only, id }) => [only, id])).toEqual(before.map(({ id }) => ['live', id]));
    expect(await deployment.records('alerts')).toEqual(before);
  });

  it('`topics` can be run twice, and a worker without topics says to run it', async () => {
    const where = (prefix) => ['--brokers', cluster.brokers.join(), '--prefix', prefix];
    const { prefix } = await openDeployment(cluster.brokers);
    const [again, lost] = [
      launch(['topics', ...where(prefix)]),
      launch(['run', '--stage', 'correlate', ...where(`${prefix}-none`)]),
    ];
    expect([await again.exited, await lost.exited]).toEqual([0, 2]);
    expect(again.stdout).toMatch(/observables +3 partitions +exists/);
    expect(lost.stderr).toContain('`fixwatch topics`');
  });
}
