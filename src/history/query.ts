// A question to the history, as the command line and the server both spell it.
import { FixwatchError } from '../domain/errors.ts';
import type { Cause } from '../domain/records.ts';
import { parseTime } from '../domain/time.ts';
import { causeName } from '../domain/votes.ts';
import { headlines } from '../fusion/summary.ts';
import { cellsPerDeg } from './grid.ts';

/** Degrees, in the order of RFC 7946. It crosses the antimeridian where west is greater than east. */
export type Box = [west: number, south: number, east: number, north: number];

export interface Query {
  /** Of one alert. */
  id?: string;
  level?: 'alarm';
  device?: string;
  site?: string;
  cause?: Cause;
  bbox?: Box;
  fromMs?: number;
  /** Excluded. */
  toMs?: number;
  limit?: number;
  offset?: number;
  /** The most rows of a series. */
  points?: number;
  cellDeg?: number;
}

export const queryNames = [
  'id',
  'level',
  'device',
  'site',
  'cause',
  'bbox',
  'from',
  'to',
  'limit',
  'offset',
  'points',
  'cell',
] as const;
export type QueryText = Partial<Record<(typeof queryNames)[number], string>>;

const causes = Object.keys(headlines) as Cause[];

function numberIn(text: string, min: number, max: number, step: number): number | undefined {
  const value = text.trim() === '' ? Number.NaN : Number(text);
  return value >= min && value <= max && Math.abs(value / step - Math.round(value / step)) < 1e-6 ? value : undefined;
}

function timeOf(text: string): number | undefined {
  // The plus of a zone arrives as a space where a URL was typed by hand.
  const timeMs = parseTime(text.replace(/(:\d\d(?:\.\d+)?) (\d\d:?\d\d)$/, '$1+$2'));
  return Number.isNaN(timeMs) ? undefined : timeMs;
}

function boxOf(text: string): Box | undefined {
  const box = text.split(',').map((part) => (part.trim() === '' ? Number.NaN : Number(part)));
  const onEarth = box.every((angleDeg, index) => Math.abs(angleDeg) <= (index % 2 === 0 ? 180 : 90));
  return box.length === 4 && onEarth && box[1] <= box[3] ? (box as Box) : undefined;
}

/** `dashes` stand before a name in a message. */
export function parseQuery(given: QueryText, dashes = ''): Query {
  function read<Value>(name: keyof QueryText, parse: (text: string) => Value | undefined, advice: string) {
    const text = given[name];
    const value = text === undefined ? undefined : parse(text);
    if (text !== undefined && value === undefined)
      throw new FixwatchError('bad-argument', `${dashes}${name}: ${advice}`);
    return value;
  }
  const count = (name: keyof QueryText, min: number, max: number): number | undefined =>
    read(name, (text) => numberIn(text, min, max, 1), `give a whole number from ${min} to ${max}`);
  const asTime = 'write it as 2026-01-31 or 2026-01-31T12:00:00Z';
  const query = {
    id: given.id,
    level: read(
      'level',
      (text) => (text === 'alarm' ? ('alarm' as const) : undefined),
      'give `alarm`, or leave it out',
    ),
    device: given.device,
    site: given.site,
    cause: read(
      'cause',
      (text) => causes.find((cause) => [cause, causeName(cause)].includes(text.trim().toLowerCase())),
      `give one of: ${causes.map(causeName).join(', ')}`,
    ),
    bbox: read('bbox', boxOf, 'give WEST,SOUTH,EAST,NORTH in degrees, such as 24.8,60.1,25.1,60.3'),
    fromMs: read('from', timeOf, asTime),
    toMs: read('to', timeOf, asTime),
    limit: count('limit', 1, 10_000),
    offset: count('offset', 0, 1e9),
    points: count('points', 2, 50_000),
    cellDeg: read(
      'cell',
      (text) => numberIn(text, 0.01, 10, 1 / cellsPerDeg),
      'give a multiple of 0.01 degrees, up to 10',
    ),
  };
  if (query.fromMs !== undefined && query.toMs !== undefined && query.toMs <= query.fromMs)
    throw new FixwatchError(
      'bad-argument',
      `${dashes}to must be later than ${dashes}from; a date alone means the start of that day`,
    );
  return query;
}

/** The period, with ends that SQLite takes. */
export function periodOf({ fromMs = -1e16, toMs = 1e16 }: Query): [fromMs: number, toMs: number] {
  return [fromMs, toMs];
}

/** A condition on two columns. The numbers are the caller's, and never text. */
export function inBox([west, south, east, north]: Box, longitude: string, latitude: string): string {
  const across = `(${longitude} >= ${west} ${west <= east ? 'AND' : 'OR'} ${longitude} <= ${east})`;
  return `${across} AND ${latitude} BETWEEN ${south} AND ${north}`;
}
