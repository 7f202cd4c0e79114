// Nothing is shown as fine that is not.
import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';
import { expect, it, onTestFinished, vi } from 'vitest';
import { newArea } from '../../../src/domain/records.ts';
import { outage, positionStep } from '../../../src/simulation/flight/attacks.ts';
import { simulateFlight } from '../../../src/simulation/flight/simulator.ts';
import { hostileName, line, listening, reporterWith, status } from '../../sinks/support.ts';
import { cutOff, isInView, jsonlOf, receiver, screens, sharedReport, shows, textOf } from '../support.ts';

const flight = (device, ...attacks) => [...simulateFlight({ device, durationS: 70, imuHz: 25, attacks })];
const devices = ['a', 'b', 'c'];
export const incident = (given = {}) =>
  line({
    id: 'i1',
    scope: 'area',
    devices,
    area: newArea({ latitudeDeg: 60, longitudeDeg: 25, radiusM: 2000 }),
    summary: 'Area spoofing on 3 devices: they were alarmed together.',
    ...given,
  });

export function trouble(open) {
  const each = it.each(Object.keys(screens));

  const holed = sharedReport(() => {
    const day = receiver('roof', { profile: 'nmea', rateHz: 1 / 60, durationS: 86_400 });
    const hourOf = ({ gnssTimeMs }) => (gnssTimeMs - day[0].gnssTimeMs) / 3_600_000;
    return { 'day.jsonl': day.filter((record) => hourOf(record) < 6 || hourOf(record) >= 15) };
  });
  each('%s: nine missing hours are a gap that no line crosses, named as not checked', async (screen) => {
    const page = await open(screen, holed().url);
    await shows(page, '.verdict.unknown h1', 'No alarm. 9 h 0 min not checked');
    await shows(page, '.gaps', /9 h 0 min from 2026-01-15 16:00:\d\d UTC/);
    const [area, gap] = await Promise.all(
      ['.area', '.gap'].map((part) => page.locator(`.trust ${part}`).first().boundingBox()),
    );
    expect(gap.width / area.width).toBeCloseTo(9 / 24, 2);
    expect((await page.locator('[aria-label="C/N0"] .first').getAttribute('d')).match(/M/g)).toHaveLength(2);
    const judged = (await page.locator('[data-label=Judged]').allTextContents()).map(parseFloat);
    expect(Math.max(...judged)).toBe(62);
  });

  const logs = sharedReport(() => {
    const packed = gzipSync(jsonlOf(flight('cut')));
    return {
      'clean.jsonl': flight('clean'),
      'damaged.jsonl.gz': packed.subarray(0, 0.3 * packed.length),
      'empty.ubx': '',
      'warned.jsonl': flight('warned', outage({ startS: 50, endS: 55 })),
      '<i>.jsonl': flight(hostileName, positionStep({ startS: 45, sizeM: 200 })),
    };
  }, []);
  each('%s: many logs are a table by trouble, with date, place, warnings and what was partly read', async (screen) => {
    const page = await open(screen, logs().url);
    const rows = await page
      .locator('.contents tbody tr')
      .evaluateAll((all) => all.map((row) => [row.className, ...[...row.cells].map((cell) => cell.textContent)]));
    expect(rows.map((row) => row.slice(0, 3))).toEqual([
      ['alarm', '<i>.jsonl', '1 alarm: spoofing'],
      ['warning', 'warned.jsonl', 'No alarm. 1 warning: signal loss'],
      ['unknown', 'empty.ubx', 'The file could not be judged'],
      ['unknown', 'damaged.jsonl.gz', 'No alarm. Partly read'],
      ['good', 'clean.jsonl', 'No alarm'],
    ]);
    expect(rows[4].slice(3).join(' ')).toMatch(/^\d{4}-\d\d-\d\d \d\d:\d\d 1 min \d+ s -?\d+\.\d{4}, -?\d+\.\d{4}$/);
    await shows(page, '.card', hostileName);
    expect(await page.evaluate('window.hacked')).toBeUndefined();
    expect(await cutOff(page)).toEqual([]);
  });

  each(
    "%s: a drone's track shows what is estimated and how sure it is, and the advice suits a drone",
    async (screen) => {
      const page = await open(screen, logs().url);
      await shows(page, '.card', /Change to a mode without GNSS/);
      expect(await textOf(page, '.card')).not.toMatch(/holdover|flight-motion/);
      const track = page.locator('.track');
      for (const part of ['path.estimated', 'path.trusted'])
        expect(await track.locator(part).getAttribute('d')).toMatch(/L/);
      expect(await track.locator('.uncertainty circle').count()).toBeGreaterThan(10);
      expect(await track.locator('g text').allTextContents()).toEqual(['start', 'onset']);
      await shows(page, '.panel:has(.track)', /Last estimated at .*, to within [\d.]+ m \(95%\)/);
    },
  );

  it('without scripts, the report still has each verdict and each line', async () => {
    const page = await open('desktop', logs().url, { javaScriptEnabled: false });
    for (const text of [hostileName, 'damaged.jsonl.gz: No alarm. Partly read']) await shows(page, 'main', text);
    expect(logs().status).toBe(2);
  });

  const fleet = sharedReport(() => {
    const attacked = (name, kind) => receiver(name, { profile: 'nmea', durationS: 70 }, { kind, startS: 60, size: 20 });
    const jammed = attacked('jammed', 'jamming');
    const copies = [1, 2, 3, 4, 5].flatMap((count) =>
      jammed.map((record) => ({ ...record, device: `jammed-${count}` })),
    );
    return {
      'fleet.jsonl': [...receiver('quiet', { durationS: 20 }), ...copies, ...attacked('stepped', 'time-set-back')],
    };
  });
  each("%s: in a fleet's report the critical device comes first, unfolded", async (screen) => {
    const page = await open(screen, fleet().url);
    await shows(page, 'details:first-of-type[open] summary', /^stepped .*critical$/);
    await page.getByText('quiet no alarm').click();
    await page.locator('details:last-of-type .lanes').waitFor();
  });

  each("%s: an ended incident's page has its finding, area and end, and the alarms of now", async (screen) => {
    const reporter = await reporterWith();
    const end = incident({ revision: 1, state: 'resolved', summary: 'It ended: its members have recovered.' });
    reporter.publish({
      alerts: [incident(), end],
      statuses: [...devices.map((device) => status({ device })), status({ alert: line() })],
    });
    const page = await open(screen, `${reporter.url}/#incident=i1`);
    for (const text of [
      'alarmed together',
      'within 2 km of 60.0000, 25.0000',
      /to \d\d:\d\d:\d\d UTC/,
      'have recovered',
    ])
      await shows(page, '.card.ended', text);
    await shows(page, 'main', '1 other device is in alarm now.');
    expect(await textOf(page, 'main')).not.toMatch(/No open alert|Stop using/);
  });

  each('%s: an attacked device that falls silent is marked so', async (screen) => {
    const reporter = await reporterWith();
    reporter.publish({ statuses: [status({ alert: line({ timeErrorS: 2e-6 }), silentForS: 90 })] });
    const page = await open(screen, reporter.url);
    await shows(page, '.device-row.alarm', /Spoofing\s+No data/);
    await shows(page, '.card', /For 1 min 3\d s[\s\S]*2 us when last heard/);
  });

  each('%s: behind a failing proxy the last word stays, under a banner that stays, and ages go on', async (screen) => {
    const reporter = await reporterWith();
    reporter.publish({ statuses: [status({ alert: line() })] });
    let works = false;
    const proxy = createServer(async (request, response) => {
      if (!works && request.url.startsWith('/api/')) return response.writeHead(502).end('<h1>Bad Gateway</h1>');
      const answer = await fetch(reporter.url + request.url);
      response
        .writeHead(answer.status, { 'content-type': answer.headers.get('content-type') })
        .end(await answer.text());
    });
    const page = await open(screen, `http://127.0.0.1:${await listening(proxy)}/#device=roof`);
    await shows(page, '[role=alert]', 'fixwatch does not answer (status 502). Nothing is known');
    await shows(page, '.tallies', '? in alarm');
    works = true;
    await page.refresh();
    await shows(page, '.card', 'Spoofing');
    await shows(page, '.tallies', '1 in alarm');
    works = false;
    await page.refresh();
    await shows(page, '[role=alert]', 'out of date');
    await page.clock.fastForward(600_000);
    for (const part of ['[role=alert]', '.when', '.title']) await shows(page, part, /10 min \d+ s/);
    await shows(page, '.tallies', '1 in alarm');
    expect(await textOf(page, 'body')).not.toMatch('Bad Gateway');
    await page.getByText('Search its history').scrollIntoViewIfNeeded();
    expect(await isInView(page, '.banners .banner')).toBe(true);
  });

  it('an incident stands for its members, also behind a token', async () => {
    vi.stubEnv('FIXWATCH_TOKEN', '0123456789abcdef');
    onTestFinished(() => vi.unstubAllEnvs());
    const reporter = await reporterWith();
    const members = devices.map((device) => status({ device, alert: line({ id: device, devices: [device] }) }));
    reporter.restore({ statuses: members, alerts: [incident()] });
    const httpCredentials = { username: 'me', password: '0123456789abcdef' };
    const page = await open('desktop', reporter.url, { httpCredentials });
    await shows(page, '.card', 'all GNSS in this area');
    expect(await page.locator('.card').count()).toBe(1);
    await reporter.close();
    await page.refresh();
    await shows(page, '[role=alert]', 'fixwatch does not answer');
  });
}
