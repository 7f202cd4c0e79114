// Getting about, by finger and by keys.
import { expect, it } from 'vitest';
import { line, reporterWith, status } from '../../sinks/support.ts';
import { cutOff, isInView, screens, shows, soon, textOf } from '../support.ts';
import { incident } from './trouble.ts';

const focused = (page, href) =>
  soon(async () =>
    expect(await page.evaluate('document.activeElement.getAttribute("href") ?? document.activeElement.localName')).toBe(
      href,
    ),
  );

/** Eight alarms, an incident, an alert that has ended, and 60 quiet devices. */
async function busyFleet() {
  const reporter = await reporterWith();
  const alarmed = (device, cause) => status({ device, alert: line({ id: device, devices: [device], cause }) });
  const past = line({ id: 'past', devices: ['rx-7'], cause: 'meaconing' });
  reporter.publish({
    alerts: [incident(), past, { ...past, revision: 1, state: 'resolved' }],
    statuses: [
      ...['a', 'b', 'c'].map((device) => alarmed(device, 'spoofing')),
      ...Array.from({ length: 8 }, (_, index) => alarmed(`hit-${index}`, index === 5 ? 'jamming' : 'spoofing')),
      ...Array.from({ length: 60 }, (_, index) => status({ device: `rx-${index}`, intervalS: 600 })),
    ],
  });
  return reporter.url;
}

export function moving(open) {
  const each = it.each(Object.keys(screens));

  each('%s: the search and a chosen device are on the screen, and Back returns to its row', async (screen) => {
    const page = await open(screen, await busyFleet());
    await shows(page, '.card', 'hit-7');
    expect(await isInView(page, '[type=search]')).toBe(true);
    expect(await cutOff(page)).toEqual([]);
    await page.getByRole('link', { name: 'Devices', exact: true }).click();
    await focused(page, '#device=a');
    await page.locator('.device-list').evaluate((list) => list.scrollTo(0, 2000));
    await page.locator('.device-row', { hasText: 'rx-38' }).click();
    await shows(page, 'h1', 'rx-38');
    expect(await isInView(page, 'h1')).toBe(true);
    expect(await cutOff(page)).toEqual([]);
    await page.goBack();
    await focused(page, '#device=rx-38');
    await page.keyboard.press('ArrowDown');
    await focused(page, '#device=rx-39');
  });

  each('%s: the first alert takes seven Tabs, and Back returns the focus to it', async (screen) => {
    const page = await open(screen, await busyFleet());
    await shows(page, '.card', 'hit-7');
    for (let tabs = 0; tabs < 7; tabs++) await page.keyboard.press('Tab');
    await focused(page, '#incident=i1');
    await page.keyboard.press('Enter');
    await shows(page, '.list-head', '3 members');
    await page.goBack();
    await focused(page, '#incident=i1');
  });

  each(
    '%s: a search filters cards and ended alerts, stays behind at an incident, and opens with Enter',
    async (screen) => {
      const page = await open(screen, await busyFleet());
      const search = page.getByRole('searchbox');
      await search.fill('jamming');
      await shows(page, '.card h2', /^Jamming on hit-5$/);
      expect(await textOf(page, '.case-list')).toBe('');
      expect(await isInView(page, '.device-row')).toBe(true);
      await search.fill('meaconing');
      await shows(page, '.case-list', 'Meaconing on rx-7');
      await shows(page, 'main', /11 other devices are in alarm now.\s+No open alert matches/);
      await search.fill('spoofing');
      await page.getByText('3 devices in one area').click();
      await shows(page, '.list-head', '3 members');
      expect(await search.inputValue()).toBe('');
      await page.goBack();
      await soon(async () => expect(await search.inputValue()).toBe('spoofing'));
      await search.fill('rx-5');
      await search.press('Enter');
      await shows(page, 'h1', /^rx-5$/);
    },
  );
}
