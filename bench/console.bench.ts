// What /metrics and the console cost, for a fleet of copies of one simulated receiver: [RECEIVERS].

import { launchChromium } from '../scripts/chromium.ts';
import { openReporter } from '../src/app/live/reporter.ts';
import { moved } from '../src/domain/geodesy.ts';
import type { Outputs } from '../src/domain/outputs.ts';
import { newPosition, type Status } from '../src/domain/records.ts';
import { replay } from '../src/evaluation/replay.ts';
import { simulateReceiver } from '../src/simulation/receiver/receiver.ts';
import { compileTopology } from '../src/topology/pipeline.ts';
import { loadTopology } from '../src/topology/topology.ts';
import { programPath } from '../test/support/needs.ts';
import { cpuSecondsOf } from './support/process.ts';

const rounds = 10;

async function cpuMs(work: () => unknown): Promise<number> {
  const cpuS = await cpuSecondsOf(async () => {
    for (let round = 0; round < rounds; round++) await work();
  });
  return (1000 * cpuS) / rounds;
}

/** Scrolls the list on every frame for ten seconds, while the fleet refreshes, and gives the gaps between frames. */
const scrollScript = `new Promise((resolve) => {
  const times = [];
  requestAnimationFrame(function frame(now) {
    document.querySelector('.device-list').scrollBy(0, 200);
    if (times.push(now) === 1 || now - times[0] < 10000) requestAnimationFrame(frame);
    else resolve(times.slice(1).map((time, index) => time - times[index]).sort((a, b) => a - b));
  });
})`;

export async function run([size = '5000']: string[]): Promise<void> {
  const topology = loadTopology();
  const seen: Outputs[] = [];
  replay((await compileTopology(topology))(), simulateReceiver({ durationS: 200 }), { fixed: true }, (outputs) =>
    seen.push(outputs),
  );
  const [judged, status] = [
    seen.flatMap((outputs) => outputs.judged)[190],
    seen.flatMap((outputs) => outputs.statuses).at(-1) as Status,
  ];
  const statuses = Array.from({ length: Number(size) }, (_, index) => ({
    ...status,
    device: `receiver-${index}`,
    receivedAtMs: null,
    trustedPosition: newPosition(moved({ latitudeDeg: 42, longitudeDeg: 0 }, (index % 71) * 20_000, index * 400)),
  }));
  const reporter = await openReporter({ topology, port: 0 });
  const frames = Array(5 * statuses.length).fill(judged);
  function publishPeriod(): void {
    for (const one of statuses) one.timeS += 5;
    reporter.publish({ judged: frames, statuses });
  }

  const emptyBytes = process.memoryUsage().arrayBuffers;
  publishPeriod();
  console.log(
    `history: ${((process.memoryUsage().arrayBuffers - emptyBytes) / 1000 / statuses.length).toFixed(0)} KB per device`,
  );
  console.log(`publish: ${((1000 * (await cpuMs(publishPeriod))) / frames.length).toFixed(1)} us per frame`);
  for (const path of ['/metrics', '/api/fleet']) {
    console.log(
      `${path}: ${(await cpuMs(async () => (await fetch(reporter.url + path)).text())).toFixed(0)} ms, with the client`,
    );
  }

  const browser = await launchChromium(programPath('chromium') as string);
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  const timer = setInterval(publishPeriod, 5000);
  await page.goto(reporter.url as string);
  await page.locator('.device-row').first().waitFor();
  const gapsMs: number[] = await page.evaluate(scrollScript);
  const at = (share: number): string => gapsMs[Math.floor(share * gapsMs.length)].toFixed(0);
  console.log(
    `console while scrolling: ${at(0.5)} ms between frames at the median, ${at(0.99)} ms at the 99th percentile`,
  );
  clearInterval(timer);
  await Promise.all([browser.close(), reporter.close()]);
}
