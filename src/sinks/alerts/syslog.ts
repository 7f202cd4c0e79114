import { createSocket } from 'node:dgram';
import { lookup } from 'node:dns/promises';
import { connect as connectTcp, isIP } from 'node:net';
import { hostname } from 'node:os';
import { finished } from 'node:stream/promises';
import { connect as connectTls } from 'node:tls';
import type { Alert } from '../../domain/records.ts';
import { formatTime } from '../../domain/time.ts';
import { causeName } from '../../domain/votes.ts';
import type { Sink } from './sink.ts';

export interface SyslogTarget {
  host: string;
  port?: number;
  transport: 'tcp' | 'tls' | 'udp';
  /** PEM certificates to trust in place of the system's. */
  ca?: string;
}

const localUse0 = 16;
/** RFC 5424, table 2. */
const severityCodes = { critical: 2, warning: 4, resolved: 5, info: 6 };
/** 32473 is the enterprise number that RFC 5612 sets aside for anyone's documentation. */
const structuredId = 'fixwatch@32473';
/** rsyslog cuts messages at 8 KiB by default. */
const maxMessageBytes = 8000;
/** What receivers of datagrams should take (RFC 5426, section 3.2). */
const maxDatagramBytes = 2048;

function oneLine(text: string, maxLength: number): string {
  return text.slice(0, maxLength).replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, '\uFFFD');
}

/** An RFC 5424 message. Fields are structured data, and the text is the summary. */
export function syslogMessage(alert: Alert, host: string, maxBytes = maxMessageBytes): string {
  const { id, revision, state, severity, scope, site, affects, devices } = alert;
  const priority = localUse0 * 8 + severityCodes[state === 'resolved' ? state : severity];
  const gnssTime = formatTime(alert.gnssTimeMs);
  const parameter = ([name, value]: [string, unknown]): string =>
    value === null ? '' : ` ${name}="${oneLine(String(value), 256).replace(/["\\\]]/g, '\\$&')}"`;
  const fields = { id, revision, state, severity, cause: causeName(alert.cause), affects, scope, site, gnssTime };
  const sender = host.replace(/[^!-~]/g, '').slice(0, 255) || '-';
  const text = `] \uFEFF${oneLine(alert.summary, 1000)}`;
  let head = `<${priority}>1 ${formatTime(alert.receivedAtMs) ?? '-'} ${sender} fixwatch - alert [${structuredId}`;
  head += Object.entries({ ...fields, deviceCount: devices.length })
    .map(parameter)
    .join('');
  // A parameter may repeat (section 6.3.3).
  for (const device of devices) {
    const longer = head + parameter(['device', device]);
    if (Buffer.byteLength(longer + text) > maxBytes) break;
    head = longer;
  }
  return head + text;
}

async function sendDatagram({ host, port = 514 }: SyslogTarget, message: string): Promise<void> {
  const { address, family } = await lookup(host);
  const socket = createSocket(family === 6 ? 'udp6' : 'udp4');
  await new Promise<void>((resolve, reject) => {
    socket.once('error', reject).send(message, port, address, (error) => (error ? reject(error) : resolve()));
  }).finally(() => socket.close());
}

/** Syslog has no acknowledgement. A connection per batch, closed by both ends, is the nearest thing to one. */
async function sendStream(target: SyslogTarget, messages: string[], signal: AbortSignal): Promise<void> {
  const { host, port, transport, ca } = target;
  // Unlike https, tls names no server unless it is told to.
  const servername = isIP(host) ? undefined : host;
  const socket =
    transport === 'tls' ? connectTls({ host, port: port ?? 6514, ca, servername }) : connectTcp(port ?? 514, host);
  // Octet counting: RFC 5425, section 4.3, and RFC 6587, section 3.4.1.
  socket.resume().end(messages.map((message) => `${Buffer.byteLength(message)} ${message}`).join(''));
  await finished(socket, { signal }).finally(() => socket.destroy());
}

export function syslogSink(target: SyslogTarget): Sink {
  return {
    batchSize: target.transport === 'udp' ? 1 : 200,
    send(lines, signal): Promise<void> {
      if (target.transport === 'udp')
        return sendDatagram(target, syslogMessage(lines[0], hostname(), maxDatagramBytes));
      const messages = lines.map((line) => syslogMessage(line, hostname()));
      return sendStream(target, messages, signal);
    },
  };
}
