// Runs a development broker until Ctrl-C: `npm run broker -- [--port 9092] [--nodes 3] [--secure]`.
import { parseArgs } from 'node:util';
import { startLocal } from './broker/local.ts';
import { missingForJars } from './broker/maven.ts';
import { type Brokers, missingForBrokers, startBrokers } from './broker/start.ts';

const { values } = parseArgs({
  options: { port: { type: 'string' }, nodes: { type: 'string' }, secure: { type: 'boolean' } },
});
// Only the jars give a choice of port, several nodes or TLS.
const needsJars: boolean = Object.keys(values).length > 0;
const missing: string | null = needsJars ? missingForJars() : missingForBrokers();
if (missing !== null) {
  console.error(`The broker needs ${missing}.`);
  process.exit(2);
}

const { brokers, secure, stop }: Brokers = await (needsJars
  ? startLocal({ nodes: Number(values.nodes ?? 1), secure: values.secure, port: Number(values.port) || undefined })
  : startBrokers());
console.log(`export FIXWATCH_KAFKA_BROKERS=${brokers.join()}`);
if (secure) console.log(`# TLS with SCRAM-SHA-512 or PLAIN: ${JSON.stringify(secure)}`);
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stop().then(() => process.exit()));
