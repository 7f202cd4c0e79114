import { setTimeout } from 'node:timers/promises';
import { problemOf } from '../../domain/errors.ts';
import type { ReaderContext } from '../../formats/format.ts';
import { fromUtf16 } from '../bytes.ts';
import { readerContext } from '../recording.ts';
import { LinkReader } from './link-reader.ts';
import { pipeBytes, probePipe, serialBytes, tailBytes } from './local.ts';
import { type Datagram, gpsdBytes, tcpBytes, udpBytes } from './network.ts';
import { ntripBytes } from './ntrip.ts';
import type { Outlet } from './outlet.ts';
import { sessionOfPipe } from './recording-session.ts';
import type { Source } from './source.ts';

const firstRetryMs = 250;
const lastRetryMs = 30_000;
/** A connection that lasts this long was no failure, and the back-off starts over. */
const steadyMs = 10_000;
/** Tried in turn on a serial port whose URL gives none. */
const baudRates = [115_200, 9600, 38_400, 57_600, 4800, 230_400, 460_800, 921_600, 19_200];
const giveUpFormatS = 3;

function reasonOf(error: unknown, { scheme }: Source): string {
  const reason = problemOf(error).replace(/^Error:? /, '');
  if (scheme !== 'serial') return reason;
  if (/permission denied/i.test(reason)) return "permission denied; add this user to the port's group, often `dialout`";
  if (/cannot find (package|module)|no native build/i.test(reason))
    return 'the optional package serialport is not installed; install it, or read the port through gpsd';
  return reason;
}

function bytesOf(source: Source, baud: number, { signal, reject }: Outlet): AsyncIterable<Datagram> {
  switch (source.scheme) {
    case 'serial':
      return serialBytes(source.path, baud, signal);
    case 'tcp':
      return tcpBytes(source, signal);
    case 'udp':
      return udpBytes(source, signal, () => reject('datagram dropped under overload'));
    case 'gpsd':
      return gpsdBytes(source, signal);
    case 'ntrip':
    case 'ntrips':
      return ntripBytes(source, signal);
    case 'tail':
      return tailBytes(source.path, signal);
    default:
      return pipeBytes(source.path, signal);
  }
}

/** One live source, through all of its connections. */
export class Link {
  readonly #source: Source;
  readonly #outlet: Outlet;
  readonly #context: ReaderContext;
  #baudIndex = 0;
  #lastNotice = '';

  constructor(source: Source, outlet: Outlet) {
    this.#source = source;
    this.#outlet = outlet;
    const context = readerContext(source.device, outlet.readOptions, outlet.notes, outlet.emit);
    const { reject, warn } = context;
    this.#context = Object.assign(context, {
      reject(reason: string, count = 1): void {
        reject(reason, count);
        outlet.reject(reason, count);
      },
      warn(message: string): void {
        const known = outlet.notes.warnings.size;
        warn(message);
        if (outlet.notes.warnings.size > known) outlet.notice(`warning: ${message}`);
      },
    });
  }

  /** Returns when stopped, or when a pipe ends. */
  async run(): Promise<void> {
    const { signal } = this.#outlet;
    let retryMs = firstRetryMs;
    while (!signal.aborted) {
      const startMs = performance.now();
      const problem = await this.#readConnection();
      if (signal.aborted || this.#source.scheme === 'stdin') return;
      if (problem === null) continue;
      this.#notice(`${problem}; trying again`);
      if (performance.now() - startMs > steadyMs) retryMs = firstRetryMs;
      // The jitter keeps hundreds of links from returning to one server at the same moment.
      await setTimeout(retryMs * (0.5 + Math.random() / 2), undefined, { signal }).catch(() => {});
      retryMs = Math.min(2 * retryMs, lastRetryMs);
    }
  }

  /** Gives the reason why it ended, or null to go on at another baud rate. */
  async #readConnection(): Promise<string | null> {
    const source = this.#source;
    const outlet = this.#outlet;
    const baud = source.baud ?? baudRates[this.#baudIndex % baudRates.length];
    const reader = new LinkReader(this.#context, (format) => {
      outlet.notes.format = format;
      const speed = source.scheme === 'serial' ? ` at ${baud} baud` : '';
      this.#notice(`reading ${format}${reader.isRecording ? ' as a recording, since it came all at once' : speed}`);
    });
    try {
      let chunks = bytesOf(source, baud, outlet);
      if (source.scheme === 'stdin') chunks = await fromUtf16(chunks);
      if (source.mayBeRecording) [reader.isRecording, chunks] = await probePipe(chunks);
      if (reader.isRecording) [outlet.session, chunks] = await sessionOfPipe(chunks);
      for await (const chunk of chunks) {
        await reader.push(chunk, chunk.sender ?? null);
        await outlet.room();
        if (reader.unrecognizedS < giveUpFormatS) continue;
        const hunting = source.scheme === 'serial' && source.baud === null;
        this.#notice(
          `the data is of no known format${hunting ? '; trying other baud rates' : ' (see docs/inputs.md)'}`,
        );
        if (!hunting) continue;
        this.#baudIndex++;
        return null;
      }
      return 'the connection has ended';
    } catch (error) {
      return reasonOf(error, source);
    } finally {
      await reader.end();
    }
  }

  #notice(text: string): void {
    if (text !== this.#lastNotice) this.#outlet.notice(text);
    this.#lastNotice = text;
  }
}
