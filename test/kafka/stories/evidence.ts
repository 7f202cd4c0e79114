import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { isAlarm } from '../../../src/domain/alerts.ts';
import { packageFile } from '../../../src/domain/package-files.ts';
import { newSite } from '../../../src/domain/records.ts';
import { injectAttack } from '../../../src/simulation/attacks/receiver-attacks.ts';
import { simulateReceiver } from '../../../src/simulation/receiver/receiver.ts';
import { Stamper } from '../../../src/sources/stamper.ts';
import { keptAlarms } from '../../../src/store/evidence/kept.ts';
import { distinctLines, eventually, openDeployment } from '../../support/kafka.ts';
import { serve } from '../../support/live.ts';
import { fixwatch } from '../../support/pipeline.ts';
import { nmeaEpoch } from '../../support/receiver-messages.ts';

const linesOf = async (deployment) => distinctLines(await deployment.records('alerts'));

export function evidence(cluster) {
  it('an alarm is exported from the topics and from the folder of `run`, and replays', async () => {
    const deployment = await openDeployment(cluster.brokers);
    const at = (name) => join(deployment.folder, name);
    const stamper = new Stamper('one', () => newSite({ fixed: true }));
    const clean = simulateReceiver({ device: 'roof', profile: 'ublox', durationS: 800 });
    const attacked = injectAttack(clean, { kind: 'position-step', startS: 700, endS: 740 });
    await deployment.send([...attacked].map((record) => stamper.stamp(record)));
    deployment.start(['run', '--stage', 'chained,console', '--state', at('state')]);
    await eventually(() => expect(keptAlarms(at('state/evidence'))[0].lines.at(-1).state).toBe('resolved'));
    const { id } = (await linesOf(deployment)).find(isAlarm);
    expect((await deployment.command(['evidence', 'list'])).stdout).toContain(id);
    for (const [out, ...from] of [['topics'], ['folder', '--state', at('state')]]) {
      const { stdout } = await deployment.command(['evidence', 'export', id, '--out', at(out), ...from]);
      expect(stdout).toContain('same alert, in every field');
      const [part] = JSON.parse(readFileSync(at(`${out}/manifest.json`), 'utf8')).parts;
      expect(part.state).not.toBeNull();
      expect(part.records).toBeGreaterThan(400);
    }
    expect(fixwatch(['evidence', 'verify', at('topics')]).status).toBe(0);
  });

  it("`ingest` reloads on SIGHUP, and `run` loads a user's detector and keeps a maintenance window", async () => {
    const module = packageFile('examples/geofence.mjs');
    const deployment = await openDeployment(cluster.brokers, { detectors: { low: { module, radiusM: 1 } } });
    const inventory = join(deployment.folder, 'inventory.yaml');
    writeFileSync(inventory, 'devices: { roof: { site: east } }');
    const port = await serve((socket) => {
      let second = 0;
      const timer = setInterval(() => socket.write(nmeaEpoch(second++).join('')), 200);
      socket.on('close', () => clearInterval(timer));
    });
    const ingest = deployment.start(['ingest', '--inventory', inventory, `tcp://127.0.0.1:${port}#roof`]);
    deployment.start(['run', '--stage', 'chained']);
    const lastIs = (line) => eventually(async () => expect((await linesOf(deployment)).at(-1)).toMatchObject(line));
    await lastIs({ site: 'east', severity: 'critical', evidence: [{ detector: 'low' }] });
    writeFileSync(inventory, 'devices: { roof: { site: west } }');
    ingest.child.kill('SIGHUP');
    await eventually(async () => expect((await deployment.records('status')).at(-1).site.name).toBe('west'));
    await deployment.command(['maintenance', 'roof', '--for', '2s', '--by', 'field team']);
    await lastIs({ site: 'west', state: 'firing', severity: 'critical' });
    expect((await linesOf(deployment)).map(({ state, maintenance }) => `${state} ${maintenance?.by}`)).toEqual([
      'firing undefined',
      'resolved field team',
      'firing field team',
      'resolved field team',
      'firing undefined',
    ]);
  });
}
