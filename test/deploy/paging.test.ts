import { readFileSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { openMonitor } from '../../src/app/live/monitor.ts';
import { isAlarm } from '../../src/domain/alerts.ts';
import { packageFile } from '../../src/domain/package-files.ts';
import { newInputRecord, newSite } from '../../src/domain/records.ts';
import { injectAttack } from '../../src/simulation/attacks/receiver-attacks.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { Stamper } from '../../src/sources/stamper.ts';
import { loadTopology } from '../../src/topology/topology.ts';
import { eventually, hostileName, line, reporterWith, started, status, yamlFile } from '../sinks/support.ts';
import { describeWith } from '../support/needs.ts';
import { bin } from '../support/pipeline.ts';
import { stackNeeds, startAlertmanager, startPrometheus } from './stack.ts';

const jamming = { kind: 'jamming', startS: 150, endS: 200, size: 20 };
const spoofing = { kind: 'position-step', startS: 190, endS: 240 };
const token = '0123456789abcdef';
const notices = (alertmanager) =>
  alertmanager.told().map((body) => `${body.receiver} ${body.status} ${body.commonLabels.alertname}`);

/** The whole embedded pipeline on simulated receivers of one site. `playUntil` gives the alert lines so far. */
async function monitorOf(alertmanager, attacksByDevice, options = {}) {
  const topology = loadTopology(yamlFile({ sinks: { alerts: [alertmanager.sink] } }));
  const monitor = await openMonitor({ topology, port: 0, ...options });
  onTestFinished(() => monitor.close());
  const stamper = new Stamper('test', () => newSite({ fixed: true }));
  const startMs = 1000 * Math.round(Date.now() / 1000 - 180);
  const feeds = Object.entries(attacksByDevice).map(([device, attacks], seed) => [
    ...attacks.reduce(
      (records, attack) => injectAttack(records, attack),
      simulateReceiver({ device, seed, startMs, profile: 'ublox', durationS: 420 }),
    ),
  ]);
  const lines = [];
  let timeS = 0;
  function playUntil(endS) {
    for (; timeS < endS; timeS++) {
      // Ephemerides come between the epochs, and their number depends on the time of day.
      const records = feeds
        .flatMap((feed) => feed.splice(0, feed.findIndex(({ epoch }) => epoch !== null) + 1))
        .map((record) => ({ ...record, receivedAtMs: startMs + 1000 * timeS }));
      lines.push(...monitor.process(records.map((record) => stamper.stamp(record))).alerts);
    }
    return lines;
  }
  /** Whether a detector could prove recovery is not the matter here. */
  function playToTheEnd() {
    playUntil(420);
    const accepts = Object.keys(attacksByDevice).map((device) => newInputRecord({ device, control: 'accept' }));
    lines.push(...monitor.process(accepts).alerts);
    return lines;
  }
  return { reporter: monitor.reporter, playUntil, playToTheEnd };
}

describeWith(stackNeeds, 'with the shipped Prometheus and Alertmanager settings', () => {
  it('jamming that turns into spoofing gives one notification and one resolution', async () => {
    const alertmanager = await startAlertmanager();
    const { reporter, playUntil, playToTheEnd } = await monitorOf(alertmanager, { [hostileName]: [jamming, spoofing] });
    playUntil(180);
    await eventually(() => expect(alertmanager.told()).toHaveLength(1));
    expect(alertmanager.told()[0].alerts[0]).toMatchObject({
      labels: { device: hostileName, severity: 'critical' },
      annotations: {
        cause: 'jamming',
        description: expect.stringContaining('holdover'),
        runbook_url: `${reporter.url}/runbook#jamming`,
      },
    });
    playUntil(230);
    await eventually(async () =>
      expect(await alertmanager.firing()).toMatchObject([{ annotations: { cause: 'spoofing' } }]),
    );
    const [{ updatedAt }] = await alertmanager.firing();
    await eventually(async () => expect((await alertmanager.firing())[0].updatedAt).not.toBe(updatedAt));
    playToTheEnd();
    await alertmanager.settle();
    expect(notices(alertmanager)).toEqual(['pager firing GnssDevice', 'pager resolved GnssDevice']);
  });

  it('an attack that is over before Alertmanager hears of it still pages once', async () => {
    const alertmanager = await startAlertmanager();
    const { playToTheEnd } = await monitorOf(alertmanager, { roof: [spoofing] });
    expect(playToTheEnd().at(-1).state).toBe('resolved');
    await eventually(() => expect(alertmanager.told()).not.toEqual([]));
    await alertmanager.settle();
    expect(notices(alertmanager)).toEqual(['pager firing GnssDevice', 'pager resolved GnssDevice']);
  });

  it('an attack on an area gives one notification, and none for its members', async () => {
    const alertmanager = await startAlertmanager();
    const { playUntil, playToTheEnd } = await monitorOf(
      alertmanager,
      Object.fromEntries([...'abcde'].map((name) => [name, [jamming]])),
    );
    expect(playUntil(180).filter(isAlarm).length).toBeGreaterThan(5);
    await eventually(() => expect(alertmanager.told()).toHaveLength(1));
    playToTheEnd();
    await alertmanager.settle();
    expect(notices(alertmanager)).toEqual(['pager firing GnssIncident', 'pager resolved GnssIncident']);
    expect(alertmanager.told()[1].commonAnnotations.devices).toBe('a, b, c, d, e');
  });

  it('a member that is spoofed while its area is jammed pages by itself, and so does the area once it is spoofed', async () => {
    const alertmanager = await startAlertmanager();
    const reporter = await reporterWith({ alerts: [alertmanager.sink] });
    const devices = ['a', 'b', 'c'];
    const jammed = { severity: 'warning', cause: 'jamming' };
    const member = (device, given) => line({ id: device, devices: [device], ...given });
    const area = (given) => line({ id: 'area', scope: 'area', devices, ...given });
    const pages = () => alertmanager.told().map(({ status, commonLabels }) => `${status} ${commonLabels.alert_id}`);
    reporter.publish({ alerts: [area(jammed), ...devices.map((device) => member(device, jammed))] });
    await eventually(() => expect(pages()).toEqual(['firing area']));
    reporter.publish({ alerts: [member('b', { revision: 1 }), area({ revision: 1, cause: 'jamming' })] });
    await eventually(() => expect(pages()).toEqual(['firing area', 'firing b']));
    reporter.publish({ alerts: [area({ revision: 2 }), member('a', { revision: 1 }), member('c', { revision: 1 })] });
    await eventually(() => expect(pages()).toHaveLength(3));
    const end = { revision: 3, state: 'resolved' };
    reporter.publish({ alerts: [area(end), ...devices.map((device) => member(device, end))] });
    await alertmanager.settle();
    expect(pages().sort()).toEqual(['firing area', 'firing area', 'firing b', 'resolved area', 'resolved b']);
  });

  it('a warning that becomes an alarm pages, and a restart does not page again', async () => {
    const alertmanager = await startAlertmanager();
    const before = await reporterWith({ alerts: [alertmanager.sink] });
    const alarm = line({ revision: 1 });
    before.publish({ alerts: [line({ severity: 'warning', cause: 'signal_loss' })] });
    await eventually(async () => expect(await alertmanager.firing()).toHaveLength(1));
    before.publish({ alerts: [alarm] });
    await eventually(() => expect(notices(alertmanager)).toContain('pager firing GnssDevice'));
    await before.close();
    const after = await reporterWith({ alerts: [alertmanager.sink] });
    after.restore({ statuses: [status({ alert: alarm })] });
    after.publish({ alerts: [line({ revision: 2, state: 'resolved', severity: 'warning', cause: 'signal_loss' })] });
    await alertmanager.settle();
    expect(notices(alertmanager)).toEqual(['pager firing GnssDevice', 'pager resolved GnssDevice']);
  });

  it('an alarm that had faded before a restart is still resolved at its end', async () => {
    const alertmanager = await startAlertmanager();
    const faded = line({ revision: 1, severity: 'info' });
    const before = await reporterWith({ alerts: [alertmanager.sink] });
    before.publish({ alerts: [line(), faded] });
    await eventually(() => expect(alertmanager.told()).toHaveLength(1));
    await before.close();
    const after = await reporterWith({ alerts: [{ ...alertmanager.sink, holdS: 0 }] });
    after.restore({ alerts: [faded] });
    after.publish({ alerts: [{ ...faded, revision: 2, state: 'resolved' }] });
    await alertmanager.settle();
    expect(notices(alertmanager)).toEqual(['pager firing GnssDevice', 'pager resolved GnssDevice']);
  });

  it('killing fixwatch in mid-alert pages someone, and resolves nothing', async () => {
    const alertmanager = await startAlertmanager();
    const topology = yamlFile({ sinks: { alerts: [alertmanager.sink] } });
    const args = [bin, 'demo', '--port=0', '--receivers=1', '--drones=0', '--topology', topology];
    const demo = started(process.execPath, args, { FIXWATCH_TOKEN: token });
    const url = await eventually(() => /http:\S+/.exec(demo.output)[0]);
    const query = await startPrometheus(url, alertmanager, token);
    await eventually(async () => expect(await query('up == 1')).toHaveLength(1));
    await eventually(() => expect(notices(alertmanager)).toContain('pager firing GnssDevice'));
    demo.child.kill('SIGKILL');
    const pages = () => alertmanager.told().flatMap(({ receiver, alerts }) => (receiver === 'pager' ? alerts : []));
    await eventually(() =>
      expect(pages().map(({ labels }) => `${labels.alertname} ${labels.instance}`)).toContain(
        `FixwatchDown ${new URL(url).host}`,
      ),
    );
    expect(await alertmanager.firing()).toHaveLength(1);
    await eventually(() => expect(alertmanager.heartbeats()).not.toEqual([]));
  });

  it('every query of the dashboard returns data, and the rules name only metrics that exist', async () => {
    const alertmanager = await startAlertmanager();
    const lag = () => [{ group: 'chained', topic: 'observables', partition: 0, records: 3 }];
    const { reporter, playUntil } = await monitorOf(
      alertmanager,
      { roof: [{ ...jamming, endS: 420 }] },
      { probes: { lag } },
    );
    const query = await startPrometheus(reporter.url, alertmanager, token);
    reporter.countReject('roof', 'bad checksum', 1);
    const dashboard = readFileSync(packageFile('deploy/grafana/dashboard.json'), 'utf8');
    const expressions = JSON.parse(dashboard).panels.flatMap(({ targets }) => targets.map(({ expr }) => expr));
    expect(expressions.length).toBeGreaterThan(10);
    let timeS = 200;
    for (const expression of expressions) {
      await eventually(async () => {
        timeS = Math.min(420, timeS + 0.5);
        playUntil(timeS);
        const [first] = await query(expression.replaceAll('$device', 'roof').replaceAll('$__rate_interval', '1m'));
        expect(Number(first?.value[1]), expression).not.toBeNaN();
      });
    }
    const metrics = await (await fetch(`${reporter.url}/metrics`)).text();
    const rules = readFileSync(packageFile('deploy/prometheus/rules.yml'), 'utf8').match(/expr: .*/g);
    for (const name of `${dashboard} ${rules}`.match(/fixwatch_\w+/g))
      expect(metrics).toContain(`# TYPE ${name.replace(/_bucket$/, '')} `);
  });
});
