import { spawnSync } from 'node:child_process';
import { Registry } from 'prom-client';
import { expect, it } from 'vitest';
import { newPosition, newTimeIntegrity } from '../../src/domain/records.ts';
import { describeWith, program } from '../support/needs.ts';
import { hostileName, line, reporterWith, status } from './support.ts';

async function measured(sinks = {}, options = {}) {
  const registry = new Registry();
  return { reporter: await reporterWith(sinks, { registry, ...options }), scrape: () => registry.metrics() };
}

it('a large fleet has a bounded number of series, which include the devices in trouble and no position', async () => {
  const { reporter, scrape } = await measured({ metrics: { maxDevices: 20 } });
  const trustedPosition = newPosition({ latitudeDeg: 60.171234, longitudeDeg: 24.941234 });
  const statuses = Array.from({ length: 2000 }, (_, index) => status({ device: `d${index}`, trustedPosition }));
  reporter.publish({ statuses: [...statuses, status({ alert: line() })] });
  for (const { device } of statuses) reporter.countReject(device, 'bad checksum', 1);
  const text = await scrape();
  expect(text.match(/^fixwatch_device_trusted/gm)).toHaveLength(60);
  expect(text.match(/^fixwatch_/gm).length).toBeLessThan(400);
  expect(text).not.toContain('60.171');
  for (const sample of [
    'device_trusted{device="roof",aspect="time"} 0',
    'device_detector_ratio{device="roof",detector="clock"} 0.25',
    'devices{aspect="time",trust="trusted"} 2000',
    'devices_unlisted 1981',
    'alerts_open{cause="spoofing",severity="critical",scope="device"} 1',
    'rejects_total{source="other",reason="other"} 1800',
  ])
    expect(text).toContain(`fixwatch_${sample}\n`);
});

it('a protection level is infinite where nothing bounds the time, or the data is stale', async () => {
  const { reporter, scrape } = await measured();
  const time = newTimeIntegrity({ protectionS: 0.25 });
  const stale = status({ device: 'stale', time, receivedAtMs: Date.now() - 60_000 });
  reporter.publish({ statuses: [status({ time }), status({ device: 'alone', time: newTimeIntegrity() }), stale] });
  for (const sample of ['"roof"} 0.25', '"alone"} +Inf', '"stale"} +Inf'])
    expect(await scrape()).toContain(`fixwatch_device_time_protection_seconds{device=${sample}\n`);
});

it("a dead device's last values are not repeated, and a retired one has no series", async () => {
  const { reporter, scrape } = await measured();
  reporter.publish({ statuses: [status({ receivedAtMs: Date.now() - 60_000 })] });
  expect(await scrape()).toContain('fixwatch_device_trusted{device="roof",aspect="time"} 0');
  expect(await scrape()).not.toContain('detector="clock"');
  reporter.forget('roof');
  expect(await scrape()).not.toContain('roof');
});

describeWith([program('promtool')], 'promtool', () => {
  it('finds no fault in the metrics, whatever a device is called', async () => {
    const lag = () => [{ group: 'chained', topic: 'observables', partition: 0, records: 7 }];
    const { reporter, scrape } = await measured(
      { alerts: [{ type: 'jsonl', path: 'alerts.jsonl' }] },
      { probes: { lag } },
    );
    const device = `${hostileName}\nfixwatch_forged 1`;
    reporter.publish({ alerts: [line()], statuses: [status({ device, missingDetectors: ['c-svm'] })] });
    reporter.countReject(device, device, 1);
    const input = await scrape();
    expect(spawnSync('promtool', ['check', 'metrics'], { input, encoding: 'utf8' })).toMatchObject({
      status: 0,
      stderr: '',
    });
    expect(input).not.toMatch(/^fixwatch_forged/m);
  });
});
