import { FixwatchError } from '../../domain/errors.ts';
import { type Ecef, fromEcef } from '../../domain/geodesy.ts';
import type { LeapSeconds, Position } from '../../domain/records.ts';
import { constellationNames } from '../../domain/signals.ts';
import { secondsPerDay, secondsPerWeek } from '../../domain/time.ts';
import { fixedAt, floatAt, satelliteAt } from './columns.ts';

export interface Header {
  version: number;
  /** O for observations; N, G, H or L for navigation data. */
  fileType: string;
  /** A constellation's letter, or M for several. */
  system: string;
  compact: boolean;
  timeSystem: string;
  /** By constellation; RINEX 2 has one list for all, under the empty name. */
  types: Map<string, string[]>;
  /** Divisors by constellation and type (`GL1C`), or by constellation alone. */
  scales: Map<string, number>;
  glonassChannels: Map<string, number>;
  position: Position | null;
  leapSeconds: LeapSeconds | null;
  ionosphereAlpha: number[] | null;
  ionosphereBeta: number[] | null;
  /** The start of the last line that may be continued. */
  continued: string;
}

export const maxTypes = 200;
const labelColumn = 60;

export function newHeader(): Header {
  return {
    version: 0,
    fileType: '',
    system: '',
    compact: false,
    timeSystem: '',
    types: new Map(),
    scales: new Map(),
    glonassChannels: new Map(),
    position: null,
    leapSeconds: null,
    ionosphereAlpha: null,
    ionosphereBeta: null,
    continued: '',
  };
}

export function labelOf(line: string): string {
  return line.slice(labelColumn).trim().toUpperCase();
}

function typesIn(line: string, start: number): string[] {
  return line.slice(start, labelColumn).toUpperCase().match(/\S+/g) ?? [];
}

function readTypes(header: Header, line: string, startsList: boolean, system: string): void {
  if (startsList) {
    header.continued = system;
    header.types.set(system, []);
  }
  const types = header.types.get(header.continued) ?? [];
  if (types.push(...typesIn(line, 6)) > maxTypes)
    throw new FixwatchError('limit-exceeded', `the RINEX header lists more than ${maxTypes} observation types`);
}

function readScales(header: Header, line: string): void {
  if (line[0] !== ' ') header.continued = line.slice(0, 6);
  const [system] = header.continued;
  const divisor = fixedAt(header.continued, 2, 4);
  if (!(divisor >= 1 && system in constellationNames)) return;
  const named = typesIn(line, 10);
  if (named.length === 0) header.scales.set(system, divisor);
  for (const type of named) if (/^[CLDS]\d[A-Z]$/.test(type)) header.scales.set(system + type, divisor);
}

function readGlonassChannels(header: Header, line: string): void {
  for (let start = 4; start < labelColumn; start += 7) {
    const satellite = satelliteAt(line, start);
    const channel = fixedAt(line, start + 3, 3);
    if (satellite !== null && Number.isInteger(channel) && Math.abs(channel) <= 7)
      header.glonassChannels.set(satellite, channel);
  }
}

function positionIn(line: string): Position | null {
  const position = fromEcef([0, 14, 28].map((start) => fixedAt(line, start, 14)) as Ecef);
  // Converters write zeros when they do not know.
  return Math.abs(position.altitudeM) < 100_000 ? position : null;
}

function leapSecondsIn(line: string): LeapSeconds | null {
  const [current, future, week, day] = [0, 6, 12, 18].map((start) => fixedAt(line, start, 6));
  if (!Number.isInteger(current) || current === 0 || line.startsWith('BDS', 24)) return null;
  if (!(week > 0 && day > 0 && Number.isInteger(future))) return { current, future: null, effectiveGpsS: null };
  return { current, future, effectiveGpsS: week * secondsPerWeek + day * secondsPerDay };
}

function coefficientsIn(line: string, start: number): number[] | null {
  const coefficients = [0, 1, 2, 3].map((index) => floatAt(line, start + 12 * index, 12));
  return coefficients.some(Number.isNaN) ? null : coefficients;
}

function readVersion(header: Header, line: string): void {
  header.version = fixedAt(line, 0, 9);
  header.fileType = line[20].toUpperCase();
  header.system = line[40].toUpperCase();
}

/** Also for the header lines that an event brings in the middle of a file. */
export function readHeaderLine(header: Header, line: string): void {
  const label = labelOf(line);
  if (label === 'CRINEX VERS   / TYPE') header.compact = true;
  else if (label === 'RINEX VERSION / TYPE') readVersion(header, line);
  else if (label === '# / TYPES OF OBSERV') readTypes(header, line, line[5] !== ' ', '');
  else if (label === 'SYS / # / OBS TYPES') readTypes(header, line, line[0] !== ' ', line[0].toUpperCase());
  else if (label === 'SYS / SCALE FACTOR') readScales(header, line);
  else if (label === 'GLONASS SLOT / FRQ #') readGlonassChannels(header, line);
  else if (label === 'APPROX POSITION XYZ') header.position = positionIn(line);
  else if (label === 'TIME OF FIRST OBS') header.timeSystem = line.slice(48, 51).trim().toUpperCase();
  else if (label === 'LEAP SECONDS') header.leapSeconds = leapSecondsIn(line);
  else if (label === 'ION ALPHA') header.ionosphereAlpha = coefficientsIn(line, 2);
  else if (label === 'ION BETA') header.ionosphereBeta = coefficientsIn(line, 2);
  else if (label === 'IONOSPHERIC CORR' && line.startsWith('GPSA')) header.ionosphereAlpha = coefficientsIn(line, 5);
  else if (label === 'IONOSPHERIC CORR' && line.startsWith('GPSB')) header.ionosphereBeta = coefficientsIn(line, 5);
}
