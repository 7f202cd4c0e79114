import { expect, it } from 'vitest';
import { distinctLines, eventually, launch, openDeployment } from '../../support/kafka.ts';
import { describeWith } from '../../support/needs.ts';
import { attackInParts, release, releasedBin } from '../../support/release.ts';

export function upgrade(cluster) {
  describeWith([release], 'after an upgrade from the last release', () => {
    it('a spoofed device stays untrusted under the same alert, and recovers when the attack ends', async () => {
      const deployment = await openDeployment(cluster.brokers, {}, 0);
      const [before, during, after] = attackInParts(deployment.folder, 'time-pull');
      const old = (...args) => launch([...args, '--topology', deployment.file], {}, releasedBin);
      const reached = (timeS) =>
        eventually(async () => expect((await deployment.records('status')).at(-1).timeS).toBeGreaterThan(timeS));
      expect(await old('topics', '--partitions', '1').exited).toBe(0);
      const worker = old('run', '--stage', 'chained,correlate');
      expect(await old('ingest', '--fixed', before).exited).toBe(0);
      await reached(193);
      expect(await worker.signal('SIGTERM')).toBe(0);
      const { id } = (await deployment.records('alerts')).at(-1);
      const earlier = (await deployment.records('status')).length;

      // Workers go first, and the new topics may come later.
      const upgraded = deployment.start(['run', '--stage', 'chained,correlate']);
      expect(await old('ingest', '--fixed', during).exited).toBe(0);
      await reached(373);
      const statuses = (await deployment.records('status')).slice(earlier);
      expect(new Set(statuses.map(({ alert, trust }) => `${alert?.id} ${trust.time}`))).toEqual(
        new Set([`${id} untrusted`]),
      );
      await deployment.command(['ingest', '--fixed', after]);
      await reached(553);
      expect(distinctLines(await deployment.records('alerts')).at(-1)).toMatchObject({ id, state: 'resolved' });
      expect((await deployment.records('status')).at(-1).trust.time).toBe('trusted');
      expect(upgraded.stderr).toContain('run `fixwatch topics`');
      expect(await deployment.records('dead-letters')).toEqual([]);
    });
  });
}
