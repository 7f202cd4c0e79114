import { expect, it, onTestFinished } from 'vitest';
import { openMonitor } from '../../src/app/live/monitor.ts';
import { newSite } from '../../src/domain/records.ts';
import { injectAttack } from '../../src/simulation/attacks/receiver-attacks.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { Stamper } from '../../src/sources/stamper.ts';
import { loadTopology } from '../../src/topology/topology.ts';
import { eventually, yamlFile } from '../sinks/support.ts';
import { swapAntenna, windowOver } from '../support/antenna-swap.ts';
import { describeWith } from '../support/needs.ts';
import { stackNeeds, startAlertmanager } from './stack.ts';

describeWith(stackNeeds, 'with the shipped Alertmanager settings', () => {
  it('an antenna swap in a window pages nobody, and a spoofer that outlasts the window does', async () => {
    const alertmanager = await startAlertmanager();
    const monitor = await openMonitor({ topology: loadTopology(yamlFile({ sinks: { alerts: [alertmanager.sink] } })) });
    onTestFinished(() => monitor.close());
    const swapped = (device, seed) =>
      swapAntenna(simulateReceiver({ device, seed, profile: 'ublox', durationS: 400 }), {
        amplifiedS: 160,
        startS: 180,
        endS: 230,
      });
    const feeds = [
      swapped('swapped', 1),
      swapped('unannounced', 1),
      [...injectAttack(swapped('spoofed', 2), { kind: 'time-step', startS: 260 })],
    ].map((feed) => feed.filter(({ epoch }) => epoch));
    const maintenance = [windowOver(feeds[0], 150, 300)];
    const stamper = new Stamper('test', (device) =>
      newSite({ fixed: true, ...(device !== 'unannounced' && { maintenance }) }),
    );
    const play = (fromS, toS) =>
      monitor.process(feeds.flatMap((feed) => feed.slice(fromS, toS).map((record) => stamper.stamp(record))));
    const told = () => alertmanager.told().map(({ receiver, commonLabels }) => `${receiver} ${commonLabels.device}`);

    play(0, 290);
    await eventually(() => expect(told()).toContain('pager unannounced'));
    expect(new Set(told())).toEqual(new Set(['pager unannounced']));
    const windows = (await alertmanager.firing()).filter(({ annotations }) => annotations.cause === 'maintenance');
    expect(windows.map(({ labels }) => labels.device).sort()).toEqual(['spoofed', 'swapped']);

    play(290, 400);
    await eventually(() => expect(told()).toContain('pager spoofed'));
    await eventually(async () =>
      expect((await alertmanager.firing()).map(({ labels }) => labels.device)).not.toContain('swapped'),
    );
    expect(new Set(told())).toEqual(new Set(['pager unannounced', 'pager spoofed']));
  });
});
