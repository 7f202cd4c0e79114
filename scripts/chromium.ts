import { type Browser, chromium } from 'playwright-core';

/** An installed Chromium that makes no connections of its own. */
export function launchChromium(executablePath: string): Promise<Browser> {
  const quiet = ['gpu', 'quic', 'background-networking', 'component-update', 'sync'].map((what) => `--disable-${what}`);
  return chromium.launch({ executablePath, args: ['--no-first-run', '--disable-lcd-text', ...quiet] });
}
