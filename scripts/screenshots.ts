// Retakes docs/images: `tsx scripts/screenshots.ts CHROMIUM RECORDING`, after a build.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Browser } from 'playwright-core';
import { packageFile } from '../src/domain/package-files.ts';
import { launchChromium } from './chromium.ts';

const bin: string = packageFile('dist/fixwatch.js');

async function shootConsole(browser: Browser): Promise<void> {
  const demo = spawn(process.execPath, [bin, 'demo', '--port', '0'], { stdio: ['ignore', 'pipe', 'inherit'] });
  try {
    const [greeting] = await once(demo.stdout, 'data');
    demo.stdout.resume();
    const page = await browser.newPage({ viewport: { width: 1320, height: 720 } });
    await page.goto(/http:\S+/.exec(String(greeting))?.[0] as string);
    // The last of the demo's attacks.
    await page.locator('.card', { hasText: 'Meaconing' }).waitFor({ timeout: 120_000 });
    await page.screenshot({ path: packageFile('docs/images/console.png') });
  } finally {
    demo.kill();
  }
}

async function shootReport(browser: Browser, recording: string): Promise<void> {
  const report = join(mkdtempSync(join(tmpdir(), 'fixwatch-')), 'report.html');
  const args = [bin, 'scan', '--report', report, basename(recording)];
  spawnSync(process.execPath, args, { cwd: dirname(recording), stdio: 'inherit' });
  const page = await browser.newPage({ viewport: { width: 1120, height: 900 } });
  await page.goto(pathToFileURL(report).href);
  await page.locator('.time-plot').first().waitFor();
  const { y } = (await page.locator('.checks').boundingBox()) as { y: number };
  const clip = { x: 0, y: 0, width: 1120, height: y };
  await page.screenshot({ path: packageFile('docs/images/report.png'), fullPage: true, clip });
  rmSync(dirname(report), { recursive: true });
}

const [executable, recording] = process.argv.slice(2);
if (recording === undefined) throw new Error('Give the path of Chromium, and the recording for the report.');
const browser: Browser = await launchChromium(executable);
await shootReport(browser, recording);
await shootConsole(browser);
await browser.close();
