import * as z from 'zod';
import { secret } from '../secret.ts';

const httpUrl = z.url({ protocol: /^https?$/, error: 'give an address that starts with http:// or https://' });
/** The host goes into the console's content security policy, which knows only plain names. */
const tileTemplate = /^https?:\/\/[a-z0-9.-]+(:\d+)?\/(?=.*\{z\})(?=.*\{x\})(?=.*\{y\})\S*$/i;
const tileUrl = z
  .string()
  .refine(
    (url) => tileTemplate.test(url) && URL.canParse(url),
    'give an address such as https://tiles.example.org/{z}/{x}/{y}.png',
  );
const name = z
  .string()
  .regex(/^[a-z][a-z0-9-]{0,63}$/, 'use lower-case letters, digits and hyphens')
  .optional();
const http = { name, url: z.union([httpUrl, secret]), token: secret.optional() };

const alertSink = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('alertmanager'),
    ...http,
    resendS: z.number().min(0.1).max(600).default(30),
    holdS: z.number().min(0).max(3600).default(90),
  }),
  z.strictObject({ type: z.literal('webhook'), ...http }),
  z.strictObject({
    type: z.literal('syslog'),
    name,
    host: z.string().min(1),
    port: z.int().min(1).max(65_535).optional(),
    transport: z.enum(['tcp', 'tls', 'udp']).default('tcp'),
    ca: z.string().optional(),
  }),
  z.strictObject({ type: z.literal('jsonl'), name, path: z.string().min(1) }),
]);

export type AlertSinkSettings = z.output<typeof alertSink>;

export function sinkName(sink: AlertSinkSettings): string {
  return sink.name ?? sink.type;
}

export const sinksSection = z
  .strictObject({
    alerts: z
      .array(alertSink)
      .refine((sinks) => new Set(sinks.map(sinkName)).size === sinks.length, 'give sinks of one type each a `name`')
      .default([]),
    links: z.strictObject({ console: httpUrl.optional(), runbook: httpUrl.optional() }).prefault({}),
    map: z.strictObject({ tiles: tileUrl.optional(), credit: z.string().max(200).optional() }).prefault({}),
    metrics: z.strictObject({ maxDevices: z.int().min(0).max(100_000).default(500) }).prefault({}),
  })
  .prefault({});
