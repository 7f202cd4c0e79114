// One recording through the real commands, to the console and its history. The Kafka suite tells it too.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { startProcess } from '../../support/live.ts';
import { bin, scratchFolder } from '../../support/pipeline.ts';
import { cutOff, jsonlOf, receiver, screens, shows, soon, textOf } from '../support.ts';

const at = (longitudeDeg) => ({ position: { latitudeDeg: 60.005, longitudeDeg, altitudeM: 30 }, durationS: 260 });

/** A pull that goes on, a clock that is set back, jamming that ends, and a quiet receiver. */
export const watchedRecords = () => [
  ...receiver('roof', { ...at(25.005), referenceClock: true }, { kind: 'time-pull', startS: 200 }),
  ...receiver('mast', { ...at(26.005), profile: 'nmea' }, { kind: 'time-set-back', startS: 30, size: 3600 }),
  ...receiver('yard', { ...at(27.005), profile: 'nmea' }, { kind: 'jamming', startS: 100, endS: 130, size: 15 }),
  ...receiver('quiet', { ...at(28.005), profile: 'nmea' }),
];

/** `printed` gives what the command has written to its terminal. */
export async function lookAround(page, printed) {
  const timeOf = (line) => soon(() => new RegExp(`^\\S+ (\\S+) UTC \\(recorded\\) +${line}`, 'm').exec(printed())[1]);
  const [setBack, end] = [await timeOf('\\w+ +.* on mast'), await timeOf('resolved +Jamming on yard')];
  const later = (selector, text) =>
    soon(async () => {
      await page.clock.fastForward(15_000);
      expect(await textOf(page, selector)).toMatch(text);
    });
  await later('.card:has-text("roof")', /[56]\.\d+ us (now|when last heard), peak/);
  await later('.case-list', `to ${end} UTC (recorded)`);
  expect(setBack).toMatch(/^10:00:3/);
  await shows(page, '.card:has-text("mast") .when', /since 2026-01-15 10:00:(29|3\d) UTC \(recorded\)/);

  await page.locator('.card h2 a', { hasText: 'mast' }).click();
  await shows(page, '.title', /a recording that starts at 2026-01-15 10:00:00 UTC \(recorded\)/);
  await shows(page, 'output', /^2026-01-15 10:0\d:\d\d to 10:04:\d\d UTC \(recorded\)$/);

  await page.getByRole('link', { name: 'History', exact: true }).click();
  await later('.case-list', /on roof[\s\S]*on yard[\s\S]*on mast/);
  for (const [fields, found] of [
    ['device=mast', 'mast'],
    ['site=north', 'roof'],
    ['bbox=26.5,59,27.5,61', 'yard'],
    ['to=2026-01-15 10:01&level=alarm', 'mast'],
  ]) {
    await page.evaluate(`location.hash = 'history&${fields}'`);
    await shows(page, '.case-list a', new RegExp(`^[\\w ]+ on ${found}( at north)?$`));
  }
  await page.getByLabel('From').fill('yesterday');
  await page.getByRole('button', { name: 'Show', exact: true }).click();
  await shows(page, 'main .banner', 'from: write it as');
  await page.getByText('Clear', { exact: true }).click();
  await shows(page, 'main h3', '3 alerts');
  await page.getByLabel('Cause').selectOption('jamming');
  await page.getByRole('button', { name: 'Show', exact: true }).click();
  await shows(page, '.case-list a', /^Jamming on yard$/);
  expect(await cutOff(page)).toEqual([]);
  await page.locator('.case-list a').click();
  await shows(page, '.card.ended', new RegExp(`to ${end} UTC[\\s\\S]*signals fell[\\s\\S]*60.0050, 27.0050`));
  await later('h3', 'C/N0');
  expect(await page.locator('[aria-label="C/N0"] .distrust').getAttribute('d')).toMatch(/^M/);

  await page.getByRole('link', { name: 'Interference' }).click();
  await later('main h3', /Interference in \d of 4 observed cells/);
  await shows(page, '.legend', /observed and clean\s+.*\s+never observed/);
  expect(await cutOff(page)).toEqual([]);
  await page.getByText('around 60.005, 27.005').click();
  await shows(page, '.case-list a', /^Jamming on yard$/);
}

export function watching(open) {
  it('on `watch`, the console gives the times of the terminal, and searches and maps the past', async () => {
    const [recording, inventory] = ['fleet.jsonl', 'sites.yaml'].map((name) => join(scratchFolder(), name));
    writeFileSync(recording, jsonlOf(watchedRecords()));
    writeFileSync(inventory, JSON.stringify({ devices: { roof: { site: 'north' } } }));
    // Standard input stays open, which keeps the console up once the recording has ended.
    const args = ['watch', '--fixed', '--inventory', inventory, '--port', '0', recording, '-'];
    const watch = startProcess(process.execPath, [bin, ...args]);
    const url = await soon(() => /http:\S+/.exec(watch.stderr)[0]);
    for (const screen of Object.keys(screens)) await lookAround(await open(screen, url), () => watch.stdout);
  });
}
