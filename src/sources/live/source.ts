import { existsSync, fstatSync, statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { FixwatchError } from '../../domain/errors.ts';
import { defaultMaxDevices } from '../../formats/format.ts';
import { readSecret } from '../../topology/secret.ts';
import type { SourceEntry } from '../../topology/sections/sources.ts';
import { deviceOfFile } from '../recording.ts';

const linkOptions = ['silence', 'maxDevices', 'uncertainty'];
/** The options of each scheme. */
const schemes = {
  serial: [...linkOptions, 'baud'],
  tcp: linkOptions,
  udp: linkOptions,
  gpsd: [...linkOptions, 'raw'],
  ntrip: linkOptions,
  ntrips: linkOptions,
  tail: linkOptions,
  stdin: linkOptions,
  file: ['speed', 'uncertainty'],
};
export type Scheme = keyof typeof schemes;
const defaultPorts: Partial<Record<Scheme, number>> = { gpsd: 2947, ntrip: 2101, ntrips: 443, tcp: 0, udp: 0 };

export interface Source {
  scheme: Scheme;
  /** For messages and metrics: without credentials. */
  label: string;
  device: string;
  /** The user chose the device's name, and so may give it to several sources. */
  named: boolean;
  host: string;
  port: number;
  /** A file, a serial port, gpsd's device or a mountpoint. */
  path: string;
  user: string;
  password: string;
  baud: number | null;
  raw: boolean;
  /** A pipe that is not declared live. */
  mayBeRecording: boolean;
  /** Of a file's replay. Infinity does not wait. */
  speed: number;
  /** Null follows the device's own rate. */
  silenceS: number | null;
  maxDevices: number;
  /** Of the host's clock as a reference, where the user knows it. */
  uncertaintyS: number | null;
}

/** Everything up to the last `@` goes, since a password may hold any character. */
function withoutCredentials(text: string): string {
  return text.replace(/^([a-z]+:\/*).*@/is, '$1');
}

function refuse(text: string, problem: string): never {
  throw new FixwatchError('bad-argument', `${withoutCredentials(text)}: ${problem}`);
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    // A per cent sign that was meant as itself.
    return text;
  }
}

function plainSource(scheme: Scheme, path: string): Source {
  return {
    scheme,
    label: path === '-' ? 'stdin' : path,
    device: deviceOfFile(path),
    named: false,
    host: '',
    port: 0,
    path,
    user: '',
    password: '',
    baud: null,
    raw: false,
    mayBeRecording: scheme === 'stdin',
    speed: Number.POSITIVE_INFINITY,
    silenceS: null,
    maxDevices: defaultMaxDevices,
    uncertaintyS: null,
  };
}

function withDevice(source: Source, device: string): Source {
  return { ...source, device, named: true };
}

function sourceOfPath(path: string): Source {
  if (path === '-') return plainSource(fstatSync(0).isFile() ? 'file' : 'stdin', path);
  const stats = existsSync(path) ? statSync(path) : null;
  if (stats === null && /^[\w.:-]+:\d+(#.*)?$/.test(path))
    refuse(path, 'write a network source as tcp://HOST:PORT, udp://:PORT (to listen) or gpsd://HOST');
  if (stats?.isFIFO()) return plainSource('stdin', path);
  return plainSource(stats?.isCharacterDevice() ? 'serial' : 'file', path);
}

function networkSource(text: string, scheme: Scheme, address: string): Source {
  const [, host, port, path = ''] = /^(\[[\da-f:.]+\]|[\w.-]*)(?::(\d+))?(\/[!-~]*)?$/i.exec(address) ?? [];
  if (host === undefined) refuse(text, `write it as ${scheme}://HOST:PORT`);
  const source = plainSource(scheme, path === '/' ? '' : path);
  source.host = host.replace(/[[\]]/g, '') || '127.0.0.1';
  source.port = port === undefined ? (defaultPorts[scheme] as number) : Number(port);
  if (source.port < 1 || source.port > 65_535) refuse(text, `give a port from 1 to 65535, as in ${scheme}://HOST:PORT`);
  const isNtrip = scheme.startsWith('ntrip');
  if (isNtrip && source.path === '') refuse(text, `name the mountpoint, as in ${scheme}://HOST/MOUNT`);
  const endpoint = `${host || source.host}:${source.port}`;
  source.label = `${scheme}://${endpoint}${source.path}`;
  if (isNtrip) source.device = basename(source.path);
  else if (scheme === 'udp') source.device = `udp:${source.port}`;
  else source.device = source.path === '' ? endpoint : `${endpoint}:${basename(source.path)}`;
  return source;
}

function setOptions(text: string, source: Source, query: string): void {
  const allowed = schemes[source.scheme];
  for (const [name, value] of new URLSearchParams(query)) {
    if (!allowed.includes(name)) refuse(source.label, `no option "${name}"; there is ${allowed.join(', ')}`);
    const number = name === 'speed' && value === 'max' ? Number.POSITIVE_INFINITY : Number(value);
    if (name === 'raw') source.raw = !['0', 'false'].includes(value);
    else if (!(number > 0)) refuse(text, `${name} must be a number above 0`);
    else if (name === 'silence') source.silenceS = number;
    else if (name === 'uncertainty') source.uncertaintyS = number;
    else source[name as 'baud' | 'speed' | 'maxDevices'] = number;
  }
}

function sourceOfText(text: string): Source {
  const [, given, slashes] = /^([a-z]{2,}):(\/\/)?/i.exec(text) ?? [];
  const scheme = given?.toLowerCase() as Scheme;
  if (!Object.hasOwn(schemes, scheme)) {
    if (!slashes) return sourceOfPath(text);
    refuse(text, `no such kind of source; there is ${Object.keys(schemes).join(', ')}`);
  }
  const onNetwork = scheme in defaultPorts;
  const rest = text.slice(given.length + (slashes ? 3 : 1));
  const credentialsEnd = scheme.startsWith('ntrip') ? rest.lastIndexOf('@') : -1;
  const [, target, query = '', device] = /^([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/s.exec(
    rest.slice(credentialsEnd + 1),
  ) as RegExpExecArray;
  if (!onNetwork && scheme !== 'stdin' && target === '') refuse(text, `give a path, as in ${scheme}:PATH`);
  const source = onNetwork
    ? networkSource(text, scheme, target)
    : plainSource(scheme, scheme === 'stdin' ? '-' : decoded(target));
  if (credentialsEnd >= 0) {
    const [user, ...password] = rest.slice(0, credentialsEnd).split(':');
    source.user = decoded(user);
    source.password = decoded(password.join(':'));
  }
  if (scheme === 'file') source.speed = 1;
  source.mayBeRecording = false;
  setOptions(text, source, query);
  return device ? withDevice(source, decoded(device)) : source;
}

function sourceOfEntry(entry: string | SourceEntry, topologyFile: string): Source {
  const { url, device, password }: SourceEntry = typeof entry === 'string' ? { url: entry } : entry;
  const source = device ? withDevice(sourceOfText(url), device) : sourceOfText(url);
  if (password) source.password = readSecret(password, topologyFile, `sources: ${source.label}: password`);
  if (['file', 'tail'].includes(source.scheme) && source.path !== '-')
    source.path = resolve(dirname(topologyFile), source.path);
  return source;
}

/** The sources of the command line or, where it names none, those of the topology. */
export function resolveSources(
  given: string[],
  topology: { file: string; sources: (string | SourceEntry)[] },
): Source[] {
  const sources =
    given.length > 0 ? given.map(sourceOfText) : topology.sources.map((entry) => sourceOfEntry(entry, topology.file));
  if (sources.length === 0)
    throw new FixwatchError('bad-argument', 'name a source, such as tcp://HOST:PORT, or list `sources` in a topology');
  const byDevice = new Map<string, Source>();
  for (const source of sources) {
    const other = byDevice.get(source.device);
    if (other && !other.named && !source.named)
      refuse(source.label, `it would share the device "${source.device}" with ${other.label}; end its URL in #NAME`);
    byDevice.set(source.device, source);
  }
  return sources;
}
