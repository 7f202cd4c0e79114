// One file, so that all its stories share one browser. Each is told on both screens.
import { afterAll, beforeAll, describe } from 'vitest';
import { launchChromium } from '../../scripts/chromium.ts';
import { describeWith, program, programPath } from '../support/needs.ts';
import { figures } from './stories/figures.ts';
import { maps } from './stories/maps.ts';
import { moving } from './stories/moving.ts';
import { plots } from './stories/plots.ts';
import { trouble } from './stories/trouble.ts';
import { watching } from './stories/watching.ts';
import { openPage, screens } from './support.ts';

describeWith([program('chromium')], 'in Chromium', () => {
  let browser;
  beforeAll(async () => {
    browser = await launchChromium(programPath('chromium'));
  });
  afterAll(() => browser.close());

  const open = (screen, url, options = {}) => openPage(browser, url, { ...screens[screen], ...options });
  for (const [name, stories] of Object.entries({ trouble, figures, plots, maps, moving, watching }))
    describe(name, () => stories(open));
});
