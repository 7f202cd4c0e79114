// One `fixwatch run --port` with all its stages, under a fleet that sends as the clock goes.
import { setTimeout as sleep } from 'node:timers/promises';
import type { InputRecord } from '../../src/domain/records.ts';
import { startWorker, type Topics, untilReady } from '../support/kafka.ts';
import { joining, type Load, stepsOf, stepsPerS } from '../support/load.ts';
import { type Ends, endsOf, type Written, writtenBetween } from './written.ts';

export interface Phases {
  /** Sent as a backlog, so that the detectors have their baselines. */
  warmS: number;
  /** Live: CPU time and bytes are measured here. */
  quietS: number;
  /** Live, after that: latency is measured here. */
  alarmS: number;
}

export interface LiveFigures {
  devicesPerCore: number;
  /** The most of the live phases, sampled every second. */
  residentMb: number;
  /** Per device-second. */
  written: Written;
  /** From the arrival of a record until a consumer holds the alert line that it caused. */
  alertsMs: number[];
  /** The part of that which is not fixwatch's: from when a send was due until the broker had confirmed it. */
  sendsMs: number[];
  /** Seconds of input that had been sent and not yet judged at the end. */
  behindS: number;
}

/** Arrivals are spread evenly over each second, in this many sends. */
const sendsPerS = 50;
export const joiningS = 5;
/** Live, and not measured: the first requests of a small size compile what a backlog does not use. */
export const settlingS = 3;
const scrapeS = 15;

export async function framesJudged(url: string, { kind }: Load): Promise<number> {
  const metrics = await (await fetch(`${url}/metrics`)).text();
  return Number(metrics.match(`fixwatch_frames_total\\{kind="${kind}"\\} (\\d+)`)?.[1]);
}

function stamped(records: InputRecord[], receivedAtMs: number | null): InputRecord[] {
  for (const record of records) record.receivedAtMs = receivedAtMs;
  return records;
}

class Sender {
  epochs = 0;
  sendsMs: number[] = [];
  readonly #topics: Topics;
  readonly #load: Load;
  #sentS = 0;
  #zeroMs: number | null = null;

  constructor(topics: Topics, load: Load) {
    this.#topics = topics;
    this.#load = joining(load, joiningS);
  }

  async backlog(seconds: number): Promise<void> {
    for (const records of stepsOf(this.#load, 0, seconds)) await this.#send(stamped(records, null));
    this.#sentS = seconds;
  }

  /**
   * A record is stamped with the time at which it was due, so that a late sender counts against the result.
   * Like `ingest`, it sends all that is due at once.
   */
  async live(seconds: number): Promise<void> {
    const perS = stepsPerS[this.#load.kind];
    const turns = sendsPerS / perS;
    this.sendsMs = [];
    for (let step = this.#sentS * perS; step < (this.#sentS + seconds) * perS; step++) {
      const devices = this.#load.until(step / perS);
      this.#zeroMs ??= Date.now() - 1000 * this.#sentS;
      const zeroMs = this.#zeroMs;
      const share = Math.ceil(devices.length / turns);
      const waiting = Array.from({ length: turns }, (_, turn) => {
        const dueMs = zeroMs + (1000 * (step + turn / turns)) / perS;
        return { dueMs, records: stamped(devices.slice(turn * share, (turn + 1) * share).flat(), dueMs) };
      });
      while (waiting.length > 0) {
        if (waiting[0].dueMs > Date.now()) await sleep(waiting[0].dueMs - Date.now());
        const due = waiting.splice(0, Math.max(1, waiting.filter(({ dueMs }) => dueMs <= Date.now()).length));
        await this.#send(due.flatMap(({ records }) => records));
        for (const { dueMs } of due) this.sendsMs.push(Date.now() - dueMs);
      }
    }
    this.#sentS += seconds;
  }

  async #send(records: InputRecord[]): Promise<void> {
    await this.#topics.send(records);
    this.epochs += records.filter(({ epoch }) => epoch !== null).length;
  }
}

async function alertLatenciesMs(topics: Topics, from: Ends, done: AbortSignal): Promise<number[]> {
  const channel = topics.openChannel();
  const cursor = {
    topic: 'alerts' as const,
    partition: 0,
    offset: from.find(({ topic }) => topic === 'alerts')?.offset ?? 0,
  };
  const found: number[] = [];
  while (!done.aborted) {
    for (const { messages, next } of await channel.poll([cursor])) {
      const nowMs = Date.now();
      cursor.offset = next;
      for (const { scope, receivedAtMs } of await topics.decode('alerts', messages))
        if (scope === 'device' && receivedAtMs !== null) found.push(nowMs - receivedAtMs);
    }
  }
  return found;
}

export async function liveFleet(topics: Topics, load: Load, phases: Phases, ...args: string[]): Promise<LiveFigures> {
  const worker = await startWorker(topics, ...args);
  const judged = (): Promise<number> => framesJudged(worker.url, load);
  const sender = new Sender(topics, load);
  await untilReady(worker.url);
  await sender.backlog(phases.warmS);
  while ((await judged()) < sender.epochs) await sleep(500);
  await untilReady(worker.url);
  await sender.live(settlingS);

  let residentMb = 0;
  const timers = [
    setInterval(() => (residentMb = Math.max(residentMb, worker.residentMb())), 1000),
    setInterval(judged, 1000 * scrapeS),
  ];
  // The sender does not wait for a reading, which would make its next records late.
  const reading = async () => {
    const [frames, ends] = await Promise.all([
      judged().then((count) => ({ count, cpuS: worker.spent().cpuS })),
      endsOf(topics),
    ]);
    return { ...frames, ends };
  };
  const [start] = await Promise.all([reading(), sender.live(phases.quietS)]);
  const [done, ending] = [new AbortController(), reading()];
  const [end, alertsMs] = await Promise.all([
    ending,
    ending.then(({ ends }) => alertLatenciesMs(topics, ends, done.signal)),
    sender.live(phases.alarmS).then(() => sleep(500).then(() => done.abort())),
  ]);
  const epochsPerS = stepsPerS[load.kind];
  const behindS = Math.max(0, sender.epochs - (await judged())) / epochsPerS / load.devices;
  timers.forEach(clearInterval);
  await worker.kill();
  const deviceSeconds = (end.count - start.count) / epochsPerS;
  const written = await writtenBetween(topics, start.ends, end.ends, deviceSeconds);
  const devicesPerCore = deviceSeconds / (end.cpuS - start.cpuS);
  return { devicesPerCore, residentMb, written, alertsMs, sendsMs: sender.sendsMs, behindS };
}
