import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { launchChromium } from '../../scripts/chromium.ts';
import { newArea, newPosition } from '../../src/domain/records.ts';
import { recordToJson } from '../../src/formats/jsonl/write.ts';
import { injectAttack } from '../../src/simulation/attacks/receiver-attacks.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { eventually, hostileName, line, reporterWith, status, vote } from '../sinks/support.ts';
import { describeWith, program, programPath } from '../support/needs.ts';
import { alertsOf, fixwatch, scratchFolder } from '../support/pipeline.ts';

const clean = (device, durationS = 200) => [...simulateReceiver({ device, profile: 'ublox', durationS })];
const spoofed = (device) => [...injectAttack(clean(device), { kind: 'position-step', startS: 150 })];
const shows = (page, selector, text) =>
  eventually(async () => expect((await page.locator(selector).allInnerTexts()).join('\n')).toContain(text));

function recordingOf(records, name = 'site.jsonl') {
  const path = join(scratchFolder(), name);
  writeFileSync(path, records.map((record) => `${recordToJson(record)}\n`).join(''));
  return path;
}

function reportOf(...files) {
  const path = join(scratchFolder(), 'report.html');
  return {
    status: fixwatch(['scan', '--fixed', '--report', path, ...files]).status,
    path,
    url: pathToFileURL(path).href,
  };
}

describeWith([program('chromium')], 'in Chromium', () => {
  let browser;
  beforeAll(async () => {
    browser = await launchChromium(programPath('chromium'));
  });
  afterAll(() => browser.close());

  /** `faults` gets script errors, breaches of the content security policy, and requests to anywhere else. */
  async function open(url, options = {}) {
    const page = await browser.newPage({ viewport: { width: 1400, height: 900 }, ...options });
    onTestFinished(() => page.close());
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
    page.on('request', (request) => request.url().startsWith(url.split('#')[0]) || faults.push(request.url()));
    await page.goto(url);
    return { page, faults };
  }

  describe('the console', () => {
    it('leads from an alert to its plots and its runbook, with markup in a name as text', async () => {
      const reporter = await reporterWith();
      await alertsOf(spoofed(hostileName), { fixed: true, name: '<b>site' }, reporter.publish);
      const { page, faults } = await open(reporter.url, { colorScheme: 'dark' });
      for (const text of [hostileName, '<b>site', 'How sure', 'Stop using its']) await shows(page, '.card', text);
      await page.locator('.card h2 a').click();
      await shows(page, 'h1', hostileName);
      for (const title of ['C/N0', 'clock', 'Sky', 'trusted track', 'threshold', 'Blind spots'])
        await shows(page, 'h3', title);
      await shows(page, '.tiles', 'not trusted');
      await shows(page, '.blind', 'no independent clock');
      expect(await page.locator('.sky g').count()).toBeGreaterThan(8);
      expect(await page.evaluate('window.hacked')).toBeUndefined();
      await page.locator('.card').getByText('Runbook').click();
      await page.locator('h2:target').waitFor();
      expect(faults).toEqual([]);
    });

    it('keeps 5,000 devices in a small page, and brings new trouble to the top by itself', async () => {
      const reporter = await reporterWith();
      const at = (index) => newPosition({ latitudeDeg: 40 + (index % 70) / 5, longitudeDeg: index / 200 });
      const member = (index, more) =>
        status({ device: `rx-${index}`, intervalS: 600, trustedPosition: at(index), ...more });
      reporter.publish({ statuses: Array.from({ length: 5000 }, (_, index) => member(index)) });
      const { page, faults } = await open(reporter.url);
      await shows(page, '.list-head', '5,000 devices');
      expect(await page.locator('*').count()).toBeLessThan(600);
      reporter.publish({ statuses: [member(4321, { alert: line({ devices: ['rx-4321'] }) })] });
      await shows(page, '.device-row:first-child', 'rx-4321');
      await eventually(async () => expect(await page.title()).toContain('1 in alarm'));
      await page.locator('.device-list').evaluate((list) => list.scrollTo(0, list.scrollHeight));
      await shows(page, '.device-row:last-child', 'rx-4999');
      await page.getByRole('searchbox').fill('RX-2500');
      await shows(page, '.list-head', '1 device');
      const map = page.getByLabel('Map of the fleet');
      const { width, height } = await map.boundingBox();
      await eventually(async () => {
        // The map centres on what the search found, to within its 20-pixel steps.
        for (const shift of [
          [-5, -5],
          [-5, 5],
          [5, -5],
          [5, 5],
        ]) {
          await map.hover({ position: { x: width / 2 + shift[0], y: height / 2 + shift[1] } });
          if ((await map.getAttribute('title')) === 'rx-2500') return;
        }
        throw new Error('no marker in the middle');
      });
      await page.mouse.down();
      await page.mouse.up();
      await shows(page, 'h1', 'rx-2500');
      expect(faults).toEqual([]);
    });

    it('shows an incident in place of its members, behind a token, and says when fixwatch is gone', async () => {
      vi.stubEnv('FIXWATCH_TOKEN', '0123456789abcdef');
      onTestFinished(() => vi.unstubAllEnvs());
      const reporter = await reporterWith();
      const devices = ['a', 'b', 'c'];
      const area = newArea({ latitudeDeg: 60, longitudeDeg: 25, radiusM: 2000 });
      const members = devices.map((device) => status({ device, alert: line({ id: device, devices: [device] }) }));
      reporter.restore({
        statuses: [...members, status({ votes: [vote()] })],
        alerts: [line({ scope: 'area', devices, area })],
      });
      const { page } = await open(reporter.url, { httpCredentials: { username: 'me', password: '0123456789abcdef' } });
      await shows(page, '.card', 'all GNSS in this area');
      expect(await page.locator('.card').count()).toBe(1);
      await page.getByText('3 devices in one area').click();
      await shows(page, '.list-head', '3 members');
      await reporter.close();
      await shows(page, '[role=alert]', 'fixwatch does not answer');
    });
  });

  describe('the report', () => {
    it('is one file with the verdict, the timeline and the plots, and markup in a name stays text', async () => {
      const { status, url } = reportOf(recordingOf([...clean('quiet'), ...spoofed(hostileName)], '<i>.jsonl'));
      expect(status).toBe(1);
      const { page, faults } = await open(url);
      await shows(page, 'h1', '1 alarm');
      await shows(page, '.card', hostileName);
      await shows(page, '.timeline', 'critical');
      for (const title of ['C/N0', 'Sky before', 'trusted track']) await shows(page, 'h3', title);
      await page.getByText('quiet no alarm').click();
      await eventually(async () => expect(await page.locator('.lanes').count()).toBe(2));
      expect(await page.evaluate('window.hacked')).toBeUndefined();
      expect(faults).toEqual([]);

      const { page: scriptless } = await open(url, { javaScriptEnabled: false });
      await shows(scriptless, 'main', hostileName);
    });

    it('gives the protection level, and the wander against a second clock', async () => {
      const { url } = reportOf(recordingOf([...simulateReceiver({ referenceClock: true, durationS: 100 })]));
      const { page, faults } = await open(url);
      await shows(page, '.panel', 'within the tolerance of 1 us');
      await shows(page, 'caption', 'Wander against rubidium');
      await shows(page, 'td', 'over 3 ns');
      expect(faults).toEqual([]);
    });

    it('does not call a file clean that could not be judged, and keeps namesakes in two files apart', async () => {
      const empty = recordingOf([], 'empty.ubx');
      const { status, url } = reportOf(recordingOf(clean('roof', 30)), empty, recordingOf(clean('roof', 50)));
      expect(status).toBe(2);
      const { page, faults } = await open(url);
      await shows(page, 'h1', '1 file could not be judged');
      await shows(page, '.contents tr:nth-child(2)', 'could not be judged');
      await shows(page, '.file:nth-of-type(2)', 'the file is empty');
      await shows(page, '.file:nth-of-type(3) summary', 'roof');
      expect(faults).toEqual([]);
    });
  });
});

it('a report does not grow with the recording', () => {
  const sizeAt = (durationS) =>
    statSync(reportOf(recordingOf([...simulateReceiver({ profile: 'nmea', durationS })])).path).size;
  expect(sizeAt(6000)).toBeLessThan(1.1 * sizeAt(1190));
});
