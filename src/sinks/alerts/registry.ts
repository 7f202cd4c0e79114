import { dirname, resolve } from 'node:path';
import { FixwatchError } from '../../domain/errors.ts';
import { readSecret, type Secret } from '../../topology/secret.ts';
import { type AlertSinkSettings, sinkName } from '../../topology/sections/sinks.ts';
import type { LinkBases } from '../links.ts';
import { AlertmanagerSink } from './alertmanager.ts';
import { type Endpoint, endpointOf } from './http.ts';
import { jsonLinesSink } from './json-lines.ts';
import type { Sink } from './sink.ts';
import { syslogSink } from './syslog.ts';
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
