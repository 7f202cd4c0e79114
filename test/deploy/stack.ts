import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { parse } from 'yaml';
import { packageFile } from '../../src/domain/package-files.ts';
import { eventually, freePort, started, testReceiver, yamlFile } from '../sinks/support.ts';
import { program } from '../support/needs.ts';
import { scratchFolder } from '../support/pipeline.ts';

export const stackNeeds = [program('prometheus'), program('prometheus-alertmanager')];

/** The shipped files are used as they are, but all their waits are this much shorter. */
export const speed = 15;

function shipped(path) {
  const text = readFileSync(packageFile('deploy', path), 'utf8');
  const faster = (_, key, count, unit) => `${key}${Math.round((count * (unit === 'm' ? 60_000 : 1000)) / speed)}ms`;
  return parse(text.replace(/((?:for|_wait|_interval): )(\d+)([sm])$/gm, faster));
}

async function serving(command, args) {
  const address = `127.0.0.1:${await freePort()}`;
  const running = started(command, [...args, `--web.listen-address=${address}`]);
  await eventually(async () => expect((await fetch(`http://${address}/-/ready`)).ok, running.output).toBe(true));
  return address;
}

/** Alertmanager with the shipped routing, and a test receiver behind each of its receivers. */
export async function startAlertmanager() {
  const receiver = await testReceiver();
  const config = shipped('alertmanager/alertmanager.yml');
  for (const entry of config.receivers.filter(({ name }) => name !== 'nobody'))
    entry.webhook_configs = [{ url: receiver.url }];
  const args = [`--config.file=${yamlFile(config)}`, `--storage.path=${scratchFolder()}`, '--cluster.listen-address='];
  const address = await serving('prometheus-alertmanager', args);
  const api = `http://${address}/api/v2/alerts`;
  const isProbe = (body) => body.commonLabels.alert_id === 'probe';
  const bodies = () => receiver.taken.map(({ body }) => body);
  const firing = async () =>
    (await (await fetch(api)).json()).filter(({ labels }) => labels.alertname.startsWith('Gnss'));
  return {
    address,
    firing,
    sink: { type: 'alertmanager', url: `http://${address}`, resendS: 30 / speed, holdS: 90 / speed },
    async post(alerts) {
      const startsAt = new Date();
      const timed = alerts.map(({ labels, ended }) => ({
        labels,
        startsAt,
        endsAt: new Date(+startsAt + (ended ? 0 : 3_600_000)),
      }));
      const { ok } = await fetch(api, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(timed),
      });
      expect(ok).toBe(true);
    },
    heartbeats: () => bodies().filter((body) => body.receiver === 'heartbeat'),
    /** What people were told. */
    told: () => bodies().filter((body) => body.receiver !== 'heartbeat' && !isProbe(body)),
    /** Waits until nothing fires, and then for a probe on the slowest route, so that all that was due has come. */
    async settle() {
      await eventually(async () => expect(await firing()).toEqual([]));
      const body = JSON.stringify([{ labels: { alertname: 'Probe', alert_id: 'probe' } }]);
      await fetch(api, { method: 'POST', headers: { 'content-type': 'application/json' }, body });
      await eventually(() => expect(bodies().some(isProbe)).toBe(true));
    },
  };
}

/** Prometheus with the shipped rules. Gives a function that runs a query. */
export async function startPrometheus(fixwatchUrl, alertmanager, token) {
  const folder = scratchFolder();
  const config = shipped('prometheus/prometheus.yml');
  yamlFile(shipped('prometheus/rules.yml'), 'rules.yml', folder);
  writeFileSync(join(folder, 'token'), token);
  config.alerting.alertmanagers[0].static_configs[0].targets = [alertmanager.address];
  config.scrape_configs[0].static_configs[0].targets = [new URL(fixwatchUrl).host];
  config.scrape_configs[0].authorization.credentials_file = 'token';
  const file = yamlFile(config, 'prometheus.yml', folder);
  const address = await serving('prometheus', [
    `--config.file=${file}`,
    `--storage.tsdb.path=${folder}/data`,
    '--rules.alert.resend-delay=4s',
  ]);
  return async (query) =>
    (await (await fetch(`http://${address}/api/v1/query?${new URLSearchParams({ query })}`)).json()).data.result;
}
