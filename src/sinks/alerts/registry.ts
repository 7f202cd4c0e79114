import { dirname, join, resolve } from 'node:path';
import { FixwatchError, problemOf } from '../../domain/errors.ts';
import { readSecret, type Secret } from '../../topology/secret.ts';
import { type AlertSinkSettings, sinkName } from '../../topology/sections/sinks.ts';
import type { LinkBases } from '../links.ts';
import { AlertmanagerSink } from './alertmanager.ts';
import { type Endpoint, endpointOf } from './http.ts';
import { Journal } from './journal.ts';
import { jsonLinesSink } from './json-lines.ts';
import { AlertQueue } from './queue.ts';
import type { Sink } from './sink.ts';
import { syslogSink } from './syslog.ts';
import { Undelivered } from './undelivered.ts';
import { webhookSink } from './webhook.ts';

function readEndpoint(settings: { url: string | Secret; token?: Secret }, file: string, key: string): Endpoint {
  const url = typeof settings.url === 'string' ? settings.url : readSecret(settings.url, file, `${key}: url`);
  const token = settings.token ? readSecret(settings.token, file, `${key}: token`) : null;
  // Checked here, because the errors of `URL` and `fetch` quote the value.
  if (!/^https?:/i.test(url) || !URL.canParse(url))
    throw new FixwatchError('bad-config', `${key}: url: give an address that starts with http:// or https://`);
  if (token !== null && !/^[ -~]+$/.test(token))
    throw new FixwatchError('bad-config', `${key}: token: give one line of ASCII text`);
  return endpointOf(url, token);
}

/** Reads its secrets at once, so that a missing one stops the start and not the first alert. */
export function createSink(settings: AlertSinkSettings, topologyFile: string, bases: LinkBases): Sink {
  const key = `${topologyFile}: sink ${sinkName(settings)}`;
  switch (settings.type) {
    case 'alertmanager':
      return new AlertmanagerSink(readEndpoint(settings, topologyFile, key), settings, bases);
    case 'webhook':
      return webhookSink(readEndpoint(settings, topologyFile, key), bases);
    case 'syslog':
      return syslogSink({
        ...settings,
        ca: settings.ca && readSecret({ file: settings.ca }, topologyFile, `${key}: ca`),
      });
    case 'jsonl':
      return jsonLinesSink(resolve(dirname(topologyFile), settings.path), bases);
  }
}

export function openQueue(name: string, stateFolder: string | undefined): AlertQueue {
  try {
    return new AlertQueue(stateFolder === undefined ? null : join(stateFolder, 'sinks', `${name}.jsonl`));
  } catch (error) {
    throw new FixwatchError('bad-state', `the queue of the sink ${name} cannot be kept: ${problemOf(error)}`);
  }
}

export function openUndelivered(
  name: string,
  stateFolder: string | undefined,
  log: (message: string) => void,
): Undelivered {
  const refused = openQueue(`${name}.refused`, stateFolder);
  const archive = stateFolder === undefined ? null : new Journal(join(stateFolder, 'sinks', `${name}.dropped.jsonl`));
  return new Undelivered(refused, archive, log);
}
