// Lag and latency of `fixwatch run` beside the broker and a fleet that sends at 1 Hz: [RECEIVERS] [SECONDS].
import { setTimeout as sleep } from 'node:timers/promises';
import type { InputRecord } from '../src/domain/records.ts';
import { quantile } from '../src/domain/statistics.ts';
import { table } from '../src/domain/table.ts';
import { startWorker, type Topics, untilReady, withKafka } from './support/kafka.ts';
import { fleetLoad, type Load } from './support/load.ts';
import { since } from './support/process.ts';

type Output = 'alerts' | 'status';

/** Arrivals are spread evenly over each second, in this many sends. */
const sendsPerS = 50;
/** Devices join over one status period, so that their statuses do not all fall due in the same second. */
const joiningS = 5;
const scrapeS = 15;
const attacksFromS = 120;

/** A record is stamped with the time at which it was due, so that a late sender counts against the result. */
async function sendLive({ send }: Topics, load: Load, seconds: number, sent: { epochs: number }): Promise<void> {
  const startMs = Date.now();
  const recent: InputRecord[][][] = [];
  for (let second = 0; second < seconds; second++) {
    recent.unshift(load.until(second));
    recent.splice(joiningS);
    const devices = recent[0].map((_, number) => recent[number % joiningS]?.[number] ?? []);
    const share = Math.ceil(devices.length / sendsPerS);
    for (let turn = 0; turn < sendsPerS; turn++) {
      const dueMs = startMs + 1000 * (second + turn / sendsPerS);
      if (dueMs > Date.now()) await sleep(dueMs - Date.now());
      const records = devices.slice(turn * share, (turn + 1) * share).flat();
      for (const record of records) record.receivedAtMs = dueMs;
      await send(records);
      sent.epochs += records.filter(({ epoch }) => epoch !== null).length;
    }
  }
}

/** From the arrival of a record until a consumer holds what it caused. */
async function latenciesMs(topics: Topics, topic: Output, done: AbortSignal): Promise<number[]> {
  const channel = topics.openChannel();
  // One partition of the statuses is sample enough.
  const cursor = { topic, partition: 0, offset: 0 };
  const found: number[] = [];
  while (!done.aborted) {
    for (const { messages, next } of await channel.poll([cursor])) {
      const nowMs = Date.now();
      cursor.offset = next;
      for (const record of await topics.decode(topic, messages)) {
        if (!('scope' in record) || record.scope === 'device') found.push(nowMs - (record.receivedAtMs as number));
      }
    }
  }
  return found;
}

/** The epochs that were sent and not yet judged, at each scrape. */
async function lags(url: string, sent: { epochs: number }, done: AbortSignal): Promise<number[]> {
  const found: number[] = [];
  while (await sleep(1000 * scrapeS, true, { signal: done }).catch(() => false)) {
    const { epochs } = sent;
    const metrics = await (await fetch(`${url}/metrics`)).text();
    found.push(Math.max(0, epochs - Number(metrics.match(/^fixwatch_frames_total\{kind="receiver"\} (\d+)/m)?.[1])));
  }
  return found;
}

export async function run([devices = '3000', seconds = '600']: string[]): Promise<void> {
  await withKafka(async (newTopics) => {
    const topics = await newTopics();
    const worker = await startWorker(topics);
    await untilReady(worker.url);
    const load = fleetLoad('receiver', Number(devices), { attacksFromS });
    const [sent, done, start] = [{ epochs: 0 }, new AbortController(), worker.spent()];
    const [alertsMs, statusesMs, lag] = await Promise.all([
      latenciesMs(topics, 'alerts', done.signal),
      latenciesMs(topics, 'status', done.signal),
      lags(worker.url, sent, done.signal),
      sendLive(topics, load, Number(seconds), sent).finally(() => done.abort()),
    ]);
    const { cpuS, wallS, peakMb } = since(start, worker.spent());
    await worker.stop();
    const rows = Object.entries({ 'alert line': alertsMs, status: statusesMs }).map(([name, found]) => [
      name,
      found.length,
      ...[0.5, 0.99, 1].map((share) => quantile(found, share).toFixed(0)),
    ]);
    console.log(table(['from record to', 'count', 'median ms', '99th percentile', 'most'], rows));
    console.log(`\nLag in epochs, every ${scrapeS} s: ${lag.join(' ')}`);
    console.log(`Worker: ${(cpuS / wallS).toFixed(2)} cores, ${peakMb.toFixed(0)} MB at the peak`);
  });
}
