import type { LinkBases } from '../links.ts';
import { type Endpoint, request } from './http.ts';
import { notificationJson, type Sink } from './sink.ts';

export function webhookSink({ url, headers }: Endpoint, bases: LinkBases): Sink {
  return {
    batchSize: 1,
    async send([line], signal): Promise<void> {
      await request(url, {
        method: 'POST',
        headers: { ...headers, 'idempotency-key': encodeURIComponent(`${line.id}-${line.revision}`) },
        body: JSON.stringify(notificationJson(line, bases)),
        signal,
      });
    },
  };
}
