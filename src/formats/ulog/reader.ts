import { FixwatchError } from '../../domain/errors.ts';
import type { Reader, ReaderContext } from '../format.ts';
import { newCursor } from '../vehicle/fields.ts';
import { type MessageHandler, messageReader } from '../vehicle/message-stream.ts';
import { TimeOrder } from '../vehicle/time-order.ts';
import { gnssTopics, otherGnss } from './gnss.ts';
import { type Layout, Schema } from './schema.ts';
import { supersededBy, type Topic, topics } from './topics.ts';

// https://docs.px4.io/main/en/dev_log/ulog_file_format.html
const fileHeaderBytes = 16;
const headerBytes = 3;
const dataType = 'D'.charCodeAt(0);
/** A larger message is taken for corruption, unless it is data or a dump of text (type M). */
const maxOtherBytes = 10_000;

interface Subscription {
  name: string;
  layout: Layout;
  /** Undefined until its first message; null for a topic that is not used. */
  read: (() => void) | null | undefined;
}

class UlogMessages implements MessageHandler {
  readonly cursor = newCursor();
  readonly #context: ReaderContext;
  readonly #order: TimeOrder;
  readonly #schema = new Schema();
  readonly #subscriptions = new Map<number, Subscription>();
  readonly #read = new Map<string, Subscription>();
  /** The instances of the topics of single receivers that have had data. */
  readonly #receivers: Subscription[] = [];
  /** File offsets at which data was appended, possibly in the middle of a message. */
  #appendedAt: number[] = [];
  #position = 0;
  #inStep = true;

  constructor(context: ReaderContext) {
    this.#context = context;
    this.#order = new TimeOrder(context);
  }

  take(bytes: Buffer, at: number): number {
    const length = this.#next(bytes, at);
    this.#position += length;
    return length;
  }

  end(cut: boolean): void {
    this.#order.end();
    if (cut) this.#context.warn('the log is truncated in its last message');
    if (!gnssTopics.some((name) => this.#read.has(name))) {
      this.#context.warn(`the log has no GNSS data: none of ${gnssTopics.join(', ')} was logged`);
    }
  }

  #next(bytes: Buffer, at: number): number {
    const available = bytes.length - at;
    if (this.#position === 0) return available < fileHeaderBytes ? 0 : fileHeaderBytes;
    if (available < headerBytes + 2) return 0;
    const length = headerBytes + (bytes[at] | (bytes[at + 1] << 8));
    if (this.#appendedAt.length > 0 && this.#position + length > this.#appendedAt[0]) {
      const cutLength = this.#appendedAt[0] - this.#position;
      if (cutLength > available) return 0;
      this.#appendedAt.shift();
      return cutLength > 0 ? cutLength : this.#next(bytes, at);
    }
    if (bytes[at + 2] === dataType) return this.#data(bytes, at, length);
    const type = String.fromCharCode(bytes[at + 2]);
    const expected = this.#inStep ? type >= 'A' && type <= 'Z' : type === 'F' || type === 'A';
    if (!expected || (length > maxOtherBytes && type !== 'M')) return this.#skip();
    if (length > available) return 0;
    const sound = this.#definition(type, bytes.subarray(at + headerBytes, at + length));
    if (!sound) return this.#skip();
    this.#inStep = true;
    return length;
  }

  /** The search through garbage ends at a message that can be checked: data, a format or a subscription. */
  #skip(): number {
    if (this.#inStep) this.#context.reject('corrupt ULog message');
    this.#inStep = false;
    return 1;
  }

  #data(bytes: Buffer, at: number, length: number): number {
    const subscription = this.#subscriptions.get(bytes[at + 3] | (bytes[at + 4] << 8));
    const size = length - headerBytes - 2;
    if (subscription === undefined) return this.#skip();
    if (size < subscription.layout.minBytes || size > subscription.layout.maxBytes) return this.#skip();
    if (at + length > bytes.length) return 0;
    this.#inStep = true;
    if (subscription.read === undefined) this.#bind(subscription);
    if (subscription.read) {
      this.cursor.at = at + headerBytes + 2;
      this.#context.saw(subscription.name);
      subscription.read();
    }
    return length;
  }

  /** False for a message that cannot be what its type says. */
  #definition(type: string, body: Buffer): boolean {
    if (type === 'F') return this.#schema.define(body.toString('latin1'));
    if (type === 'A') return body.length > 3 && this.#subscribe(body.readUInt16LE(1), body.toString('latin1', 3, 256));
    if (type === 'B' && body.length >= 40 && this.#position === fileHeaderBytes) this.#flags(body);
    return true;
  }

  #flags(body: Buffer): void {
    if (body.readBigUInt64LE(8) > 1n) {
      throw new FixwatchError('bad-input', 'the log sets ULog flags that fixwatch does not know, so it cannot be read');
    }
    this.#appendedAt = [16, 24, 32].map((at) => Number(body.readBigUInt64LE(at))).filter((offset) => offset > 0);
  }

  #subscribe(id: number, name: string): boolean {
    const layout = this.#schema.layoutOf(name, this.cursor);
    if (layout !== null) this.#subscriptions.set(id, { name, layout, read: undefined });
    return layout !== null;
  }

  /** Of several instances of a topic, the first to have data is read. */
  #bind(subscription: Subscription): void {
    const { name } = subscription;
    const topic = this.#read.has(name) ? undefined : topics.get(name);
    subscription.read = topic === undefined ? null : this.#readerOf(subscription, topic);
    if (topic !== undefined) this.#read.set(name, subscription);
    for (const [lesserName, betterName] of supersededBy) {
      const lesser = this.#read.get(lesserName);
      if (lesser !== undefined && this.#read.has(betterName)) lesser.read = null;
    }
    if (gnssTopics.includes(name) && supersededBy.has(name)) this.#receivers.push(subscription);
    // The autopilot's chosen or blended fix is judged, and each of two receivers is set against it.
    for (const receiver of this.#receivers.length > 1 ? this.#receivers : [])
      receiver.read ??= this.#readerOf(receiver, otherGnss);
  }

  #readerOf({ layout }: Subscription, topic: Topic): () => void {
    const [read, timeUs] = [topic(layout, this.#order), layout.number('timestamp')];
    return () => read(timeUs() / 1e6);
  }
}

export function ulogReader(context: ReaderContext): Reader {
  const messages = new UlogMessages(context);
  return messageReader(messages.cursor, messages);
}
