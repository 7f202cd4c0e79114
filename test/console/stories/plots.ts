import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { newEpoch, newFrontEnd, newHealth, newSpectrum } from '../../../src/domain/records.ts';
import { line, reporterWith, status } from '../../sinks/support.ts';
import { describeWith, program } from '../../support/needs.ts';
import { drag, receiver, screens, sharedReport, shows, soon, textOf } from '../support.ts';

const jammedAtS = 2400;

function withSpectrum(level) {
  const spectrum = newSpectrum({ centreHz: 1583e6, spanHz: 128e6, levelsQuarterDb: [100, level, 100, 100] });
  return newEpoch({ health: newHealth({ frontEnds: [newFrontEnd({ band: 'L1 spectrum', agcDb: 10, spectrum })] }) });
}

export function plots(open) {
  const each = it.each(Object.keys(screens));
  const long = sharedReport(() => ({
    'long.jsonl': [
      ...receiver('roof', { profile: 'nmea', durationS: 2500 }, { kind: 'jamming', startS: jammedAtS, size: 15 }),
      ...receiver('folded', { profile: 'nmea', durationS: 30 }),
    ],
  }));

  each('%s: one drag zooms all plots and lanes, and one cursor reads them all, with units', async (screen) => {
    const page = await open(screen, long().url);
    await shows(page, '.hint', 'Drag across');
    await drag(page, page.locator('.time-plot .area').last(), [0.25, 0.5], [0.5, 0.5]);
    await soon(async () => {
      const axes = await page.locator('.ticks').allTextContents();
      expect(axes.length).toBeGreaterThan(2);
      expect(new Set(axes)).toEqual(new Set(['10:1210:1410:1610:1810:20']));
    });
    await page.locator('.lane .area').first().click();
    await shows(page, 'output', /10:15:\d\d to 10:15:\d\d UTC \(recorded\): a summary, the worst of \d readings/);
    await shows(page, '.legend', /mean [\d.]+ dB-Hz/);
    await shows(page, '.trust .reading', 'trusted');
    await page.getByLabel('Show all').click();
    await shows(page, '.ticks', '10:40');
  });

  each('%s: around an alert, each second has its own value', async (screen) => {
    const page = await open(screen, long().url);
    const epochs = long().files['long.jsonl'].filter(({ device, epoch }) => device === 'roof' && epoch);
    await page.getByLabel('Zoom to the onset').press('Enter');
    for (let step = 0; step < 4; step++) {
      const before = await textOf(page, 'output');
      await page.keyboard.press('ArrowLeft');
      await soon(async () => expect(await textOf(page, 'output')).not.toBe(before));
      const [, time] = /^2026-01-15 (\S+) UTC \(recorded\)$/.exec(await textOf(page, 'output'));
      const { signals } = epochs.find(({ gnssTimeMs }) =>
        new Date(Math.round(gnssTimeMs)).toJSON().includes(time),
      ).epoch;
      const levels = signals.flatMap(({ cn0DbHz }) => cn0DbHz || []);
      const meanDbHz = Math.round((10 * levels.reduce((sum, level) => sum + level)) / levels.length) / 10;
      await shows(page, '.legend', `mean ${meanDbHz} dB-Hz`);
    }
  });

  describeWith([program('pdftotext')], 'on A4', () => {
    each(
      '%s, in dark mode: each plot ends on the page, no labels overprint, and nothing stays folded',
      async (screen) => {
        const page = await open(screen, long().url, { colorScheme: 'dark' });
        const path = join(long().folder, `${screen}.pdf`);
        await page.pdf({ path, format: 'A4' });
        const boxes = execFileSync('pdftotext', ['-bbox', path, '-'], { encoding: 'utf8' });
        const pages = boxes.split('<page ').map((text) =>
          [...text.matchAll(/xMin="(.+?)" yMin="(.+?)" xMax="(.+?)" yMax="(.+?)">(.+?)</g)].map(([, ...parts]) => {
            const [left, top, right, bottom] = parts.map(Number);
            return { left, top, right, bottom, word: parts[4] };
          }),
        );
        const ticks = pages.map((words) => words.filter(({ word }) => /^10:\d\d(:\d\d)?$/.test(word)));
        const axes = await page.locator('details[open] .ticks').count();
        // The attack begins at the last tick.
        expect(ticks.flat().filter(({ word, right }) => word === '10:40' && right < 570)).toHaveLength(axes);
        expect(ticks.flat().filter(({ word }) => word === '10:00:20').length).toBeGreaterThanOrEqual(axes);
        const overlap = (one, other) =>
          one !== other &&
          one.left < other.right &&
          other.left < one.right &&
          one.top < other.bottom &&
          other.top < one.bottom;
        expect(ticks.flatMap((words) => words.filter((one) => words.some((other) => overlap(one, other))))).toEqual([]);
        await page.emulateMedia({ media: 'print' });
        expect(await page.evaluate('getComputedStyle(document.body).color')).toBe('rgb(26, 32, 41)');
        expect(await page.evaluate('getComputedStyle(document.documentElement).colorScheme')).toBe('light');
      },
    );
  });

  each('%s: the spectrum is shown against the one from before the onset', async (screen) => {
    const reporter = await reporterWith();
    reporter.publish({
      statuses: [status({ timeS: 90, epoch: withSpectrum(100) }), status({ epoch: withSpectrum(220), alert: line() })],
    });
    const page = await open(screen, `${reporter.url}/#device=roof`);
    await shows(page, '.panel:has(.spectrum)', /Spectrum, L1[\s\S]*40 dB[\s\S]*1550 MHz[\s\S]*before, [\s\S]*latest, /);
    const heightOf = async (curve) => (await page.locator(`.spectrum ${curve}`).boundingBox()).height;
    expect(await heightOf('.first')).toBeGreaterThan(50 + (await heightOf('.second')));
  });
}
