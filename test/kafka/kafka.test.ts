// One file, so that all its stories share one broker.
import { afterAll, beforeAll } from 'vitest';
import { missingForBrokers, startBrokers } from '../../scripts/broker/start.ts';
import { describeWith } from '../support/needs.ts';
import { inBrowser } from './stories/console.ts';
import { evidence } from './stories/evidence.ts';
import { history } from './stories/history.ts';
import { mishaps } from './stories/mishaps.ts';
import { operating } from './stories/operating.ts';
import { otherClients } from './stories/other-clients.ts';
import { sameAlerts } from './stories/same-alerts.ts';
import { security } from './stories/security.ts';
import { upgrade } from './stories/upgrade.ts';

describeWith([missingForBrokers], 'on a real broker', () => {
  const cluster = {};
  beforeAll(async () => {
    Object.assign(cluster, await startBrokers({ secure: true }));
  });
  afterAll(() => cluster.stop?.());

  for (const stories of [evidence, upgrade, operating, mishaps, otherClients, security, history, inBrowser, sameAlerts])
    stories(cluster);
});
