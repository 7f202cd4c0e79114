import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, expect, onTestFinished, vi } from 'vitest';
import { recordToJson } from '../../src/formats/jsonl/write.ts';
import { injectAttack } from '../../src/simulation/attacks/receiver-attacks.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { fixwatch } from '../support/pipeline.ts';

export const screens = {
  desktop: { viewport: { width: 1400, height: 900 } },
  phone: { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true },
};

export const soon = (check) => vi.waitFor(check, { timeout: 60_000, interval: 30 });
export const textOf = async (page, selector) => (await page.locator(selector).allInnerTexts()).join('\n');
export const shows = (page, selector, text) => soon(async () => expect(await textOf(page, selector)).toMatch(text));

/** A new tab costs more than most tests, so those with the same options share one. */
const tabs = new Map();

async function tabFor(browser, options) {
  const key = JSON.stringify(options);
  if (tabs.has(key)) return tabs.get(key);
  const page = await browser.newPage(options);
  const tab = { page, homes: [], faults: [] };
  page.on('pageerror', (error) => tab.faults.push(error.stack));
  page.on('console', (message) => /Content Security/.test(message.text()) && tab.faults.push(message.text()));
  page.on(
    'request',
    (request) => tab.homes.some((home) => request.url().startsWith(home)) || tab.faults.push(request.url()),
  );
  if (options.javaScriptEnabled !== false) await page.clock.install();
  tabs.set(key, tab);
  return tab;
}

/**
 * The test fails for a script error, a breach of the content security policy, or a request to anywhere but `url` and
 * `allowed`. `refresh` brings the console's next request forward.
 */
export async function openPage(browser, url, { allowed = url, colorScheme = 'light', ...options } = {}) {
  const tab = await tabFor(browser, options);
  const { page } = tab;
  tab.homes = [url, allowed].map((each) => each.split('#')[0]);
  onTestFinished(async () => {
    await page.goto('about:blank');
    expect(tab.faults.splice(0)).toEqual([]);
  });
  await page.emulateMedia({ media: null, colorScheme });
  await page.goto(url);
  return Object.assign(page, { refresh: () => page.clock.fastForward(2000) });
}

/** Whether all of it is on the screen. */
export function isInView(page, selector) {
  return page
    .locator(selector)
    .first()
    .evaluate((element) => {
      const { left, right, top, bottom } = element.getBoundingClientRect();
      return right > left && left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight;
    });
}

/** The text that reaches past the side of the screen or of its panel, or past its cell. */
export function cutOff(page) {
  return page.evaluate(
    (widthPx) =>
      [...document.querySelectorAll('td, dd, h1, h2, h3, input, button, .ticks span, .levels span, .tally')]
        .filter((element) => {
          const { left, right } = element.getBoundingClientRect();
          const mostPx = element.closest('.panel, .card')?.getBoundingClientRect().right ?? widthPx;
          return (
            (element.matches('td') && element.scrollWidth > element.clientWidth + 1) ||
            left < 0 ||
            right > Math.min(widthPx, mostPx) + 1
          );
        })
        .map((element) => element.textContent),
    page.viewportSize().width,
  );
}

/** With a finger on a phone, and otherwise with the mouse. The ends are shares of the element's box. */
export async function drag(page, locator, from, to) {
  await locator.evaluate((element) => element.scrollIntoView({ block: 'center' }));
  const box = await locator.boundingBox();
  const points = [0, 0.25, 0.5, 0.75, 1].map((part) => ({
    x: box.x + box.width * (from[0] + part * (to[0] - from[0])),
    y: box.y + box.height * (from[1] + part * (to[1] - from[1])),
  }));
  if (await page.evaluate('navigator.maxTouchPoints > 0')) {
    const session = await page.context().newCDPSession(page);
    for (const [index, point] of points.entries())
      await session.send('Input.dispatchTouchEvent', {
        type: index ? 'touchMove' : 'touchStart',
        touchPoints: [point],
      });
    return session.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
  }
  await page.mouse.move(points[0].x, points[0].y);
  await page.mouse.down();
  for (const { x, y } of points) await page.mouse.move(x, y);
  await page.mouse.up();
}

export const receiver = (device, options = {}, attack = undefined) => {
  const records = simulateReceiver({ device, profile: 'ublox', durationS: 200, ...options });
  return [...(attack ? injectAttack(records, attack) : records)];
};
export const jsonlOf = (records) => records.map((record) => `${recordToJson(record)}\n`).join('');

/** A report of the files that `make` gives by name. It is scanned at its first use, and serves both screens. */
export function sharedReport(make, args = ['--fixed']) {
  let folder;
  let report;
  afterAll(() => folder && rmSync(folder, { recursive: true }));
  return () => {
    if (report) return report;
    folder = mkdtempSync(join(tmpdir(), 'fixwatch-'));
    const files = make();
    for (const [name, content] of Object.entries(files))
      writeFileSync(join(folder, name), Array.isArray(content) ? jsonlOf(content) : content);
    const { status, stdout } = fixwatch(['scan', ...args, '--report', 'r.html', ...Object.keys(files)], {
      cwd: folder,
    });
    report = { status, stdout, folder, files, url: pathToFileURL(join(folder, 'r.html')).href };
    return report;
  };
}
