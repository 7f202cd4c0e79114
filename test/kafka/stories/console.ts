import { it, onTestFinished } from 'vitest';
import { launchChromium } from '../../../scripts/chromium.ts';
import { newSite } from '../../../src/domain/records.ts';
import { Stamper } from '../../../src/sources/stamper.ts';
import { lookAround, watchedRecords } from '../../console/stories/watching.ts';
import { openPage, screens } from '../../console/support.ts';
import { openDeployment } from '../../support/kafka.ts';
import { describeWith, program, programPath } from '../../support/needs.ts';

export function inBrowser(cluster) {
  describeWith([program('chromium')], 'in Chromium', () => {
    it('the console gives the times of the terminal, and searches and maps the past', async () => {
      const deployment = await openDeployment(cluster.brokers);
      const worker = deployment.worker();
      const browser = await launchChromium(programPath('chromium'));
      onTestFinished(() => browser.close());
      await worker.ready();
      const stamper = new Stamper('test', (device) =>
        newSite({ fixed: true, name: device === 'roof' ? 'north' : null }),
      );
      await deployment.send([...watchedRecords().map((record) => stamper.stamp(record)), ...stamper.end()]);
      const [url] = /http:\S+/.exec(worker.stderr);
      for (const screen of Object.values(screens))
        await lookAround(await openPage(browser, url, screen), () => worker.stdout);
    });
  });
}
