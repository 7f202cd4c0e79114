// Figures are those of now, in words and units that a person knows.
import { expect, it } from 'vitest';
import { newNote, newTimeIntegrity } from '../../../src/domain/records.ts';
import { hostileName, line, reporterWith, silences, status, trust, vote } from '../../sinks/support.ts';
import { cutOff, receiver, screens, sharedReport, shows, textOf } from '../support.ts';

const ended = (first, given = {}) => ({ ...first, revision: 9, state: 'resolved', summary: 'It ended.', ...given });

export function figures(open) {
  const each = it.each(Object.keys(screens));

  each('%s: a card follows the cause, the error and its peak', async (screen) => {
    const reporter = await reporterWith();
    const devices = [hostileName];
    const first = line({ devices, kind: 'receiver', cause: 'time_fault', timeErrorS: 949e-9, peakTimeErrorS: 949e-9 });
    const publish = (alert) => reporter.publish({ statuses: [status({ device: hostileName, alert })] });
    publish(first);
    const page = await open(screen, reporter.url, { colorScheme: 'dark' });
    await shows(page, '.card', /Wrong time[\s\S]*949 ns now/);
    // Between two lines, a status repeats the revision.
    publish({ ...first, timeErrorS: 5.9e-6, peakTimeErrorS: 7e-6 });
    await page.refresh();
    await shows(page, '.card', '5.9 us now, peak 7 us');
    publish({ ...first, revision: 1, cause: 'spoofing', timeErrorS: null, peakTimeErrorS: null });
    await page.refresh();
    await shows(page, '.card', /Spoofing on[\s\S]*Time error\s+cannot be measured on this feed/);
    await shows(page, '.card', "Measured: GNSS time against the receiver's own oscillator");
    await page.locator('.card h2 a').click();
    await shows(page, 'h1', hostileName);
    expect(await page.evaluate('window.hacked')).toBeUndefined();
  });

  each('%s: no figure has an exponent, and the runbook has the words of the card', async (screen) => {
    const reporter = await reporterWith();
    const votes = [vote({ statistic: 2.6e7, threshold: 1e-7, smallestError: 3e-12, smallestErrorUnit: 's/s' })];
    const time = newTimeIntegrity({ errorS: 2.6e7, protectionS: 3e-7 });
    reporter.publish({ statuses: [status({ votes, time, alert: line({ cause: 'time_fault' }) })] });
    const page = await open(screen, `${reporter.url}/#device=roof`);
    await shows(page, '.checks', /301 days of 100 ns[\s\S]*0.003 ns\/s/);
    expect(await textOf(page, 'main')).not.toMatch(/\de[+-]\d|m\/s|nats/);
    await page.goto(`${reporter.url}/${await page.locator('.card').getByText('Runbook').getAttribute('href')}`);
    await shows(page, 'h2:target', 'Wrong time');
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(screens[screen].viewport.width);
  });

  each('%s: an outage of 131 feeds is one card, and leaves the ended attack in the list', async (screen) => {
    const reporter = await reporterWith();
    const accepted = newNote({ by: '<b>ops', reason: 'a test' });
    const summary = 'Spoofing on roof ended after 2 s: <b>ops accepted its present state (a test).';
    reporter.publish({ alerts: [line(), ended(line(), { accepted, summary }), ...silences(131)] });
    const page = await open(screen, reporter.url);
    await shows(page, '.card h2', /^No data on 131 devices$/);
    reporter.publish({ alerts: silences(600).map((each) => ended(each)) });
    await page.refresh();
    await shows(page, '.case-list', 'rx-599');
    await shows(
      page,
      '.case-list li:first-child',
      /Spoofing on roof[\s\S]*The clock stepped.*<b>ops accepted[\s\S]* to \d\d:/,
    );
  });

  each('%s: a device under maintenance is neither fine nor in alarm', async (screen) => {
    const reporter = await reporterWith();
    const summary = 'Maintenance on roof until 2027-01-01 12:00:00 UTC, by ops: a new antenna.';
    const alert = line({ cause: 'maintenance', severity: 'info', summary });
    reporter.publish({ statuses: [status({ alert, trust: trust('untrusted') })] });
    const page = await open(screen, reporter.url);
    await shows(page, '.device-row.unknown', 'Maintenance');
    await shows(page, '.card', 'by ops: a new antenna');
    await shows(page, '.tallies', /0 in alarm[\s\S]*0 fine/);
  });

  const timing = sharedReport(() => ({
    'site.jsonl': [
      ...receiver('roof', { referenceClock: true, durationS: 160 }, { kind: 'time-pull', startS: 100 }),
      ...receiver('mast', { profile: 'nmea', durationS: 160 }, { kind: 'time-set-back', startS: 100, size: 3600 }),
    ],
  }));
  each(
    "%s: a timing device's first plot has the error and the protection level against the tolerance",
    async (screen) => {
      const page = await open(screen, timing().url);
      const roof = 'details:has-text("roof")';
      await shows(page, `${roof} .chart figure >> nth=0`, /^Time error\s+error\s+protection level\s+tolerance 1 us/);
      for (const series of ['.first', '.second'])
        expect(await page.locator(`${roof} [aria-label="Time error"] ${series}`).getAttribute('d')).toMatch(/L/);
      await shows(page, `${roof} .card`, /[56]\.\d+ us at the end, peak [56]\.\d+ us/);
      await shows(page, `${roof} h3`, 'not a time error');
      await shows(page, 'caption', 'Wander against rubidium');
      expect(await cutOff(page)).toEqual([]);
    },
  );

  each(
    '%s: the report gives each line the time and the level of the terminal, though the clock jumps',
    async (screen) => {
      const page = await open(screen, timing().url);
      const printed = timing().stdout.match(/^\d{4}.*?\) {2}\w+/gm);
      const listed = await page
        .locator('.timeline tr')
        .evaluateAll((rows) =>
          rows.map(({ cells }) => `${cells[0].textContent}  ${cells[1].textContent.toUpperCase()}`),
        );
      expect(listed.sort()).toEqual(printed.sort());
      expect(timing().stdout).toMatch(/^2026-01-15 10:01:4\d UTC \(recorded\) .* on mast/m);
    },
  );
}
