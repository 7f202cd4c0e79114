// V8 compiles only the branches that it has seen taken. A fleet's first attack would have it throw most of the
// detectors' code away, and judge slowly for seconds just when the alerts are due. So it sees attacks beforehand.
import { setTimeout as sleep } from 'node:timers/promises';
import { type Entry, entriesOf } from '../../avro/entries.ts';
import type { Wire } from '../../avro/wire.ts';
import { type InputRecord, newSite } from '../../domain/records.ts';
import type { Out, Role } from '../../runtime/task.ts';
import type { Worker } from '../../runtime/worker.ts';
import { injectAttack, type ReceiverAttackKind, receiverAttacks } from '../../simulation/attacks/receiver-attacks.ts';
import type { ProfileName } from '../../simulation/receiver/profiles.ts';
import { simulateReceiver } from '../../simulation/receiver/receiver.ts';

/** A smaller fleet leaves a worker the time to compile during the attack. */
const fewestReceivers = 300;
const [startS, endS, durationS] = [40, 60, 70];
const feeds: ProfileName[] = ['ublox', 'septentrio', 'ublox', 'nmea'];
/** After each simulated second, so that the fleet's own records hardly wait. */
const restMs = 50;

/** One receiver's records, a second at a time. */
function* secondsOf(kind: ReceiverAttackKind, number: number): Generator<InputRecord[], void> {
  const profile = feeds[number % feeds.length];
  const simulated = simulateReceiver({ device: `rehearsal-${kind}`, seed: number + 1, profile, durationS });
  const records: InputRecord[] = [];
  let [sequence, monotonicS] = [0, 0];
  for (const record of injectAttack(simulated, { kind, startS, endS })) {
    const site = sequence === 0 ? newSite({ fixed: true }) : null;
    records.push({ ...record, site, session: 'rehearsal', sequence: sequence++, monotonicS, receivedAtMs: Date.now() });
    if (record.epoch === null) continue;
    monotonicS++;
    yield records.splice(0);
  }
}

/** Runs each kind of attack through a task of its own. Its outputs are encoded, as real ones are, and dropped. */
export async function rehearse(role: Role, wire: Wire, stop: AbortSignal): Promise<void> {
  const topic = 'observables';
  const out: Out = {
    replaying: false,
    lost: stop,
    emit: (to, _key, record) => record && wire.encode(to, record),
    hasTopic: () => true,
    observe() {},
    noteChange() {},
  };
  const task = role.start({ topic, partition: 0 }, out);
  const receivers = (Object.keys(receiverAttacks) as ReceiverAttackKind[]).map(secondsOf);
  for (let second = 0, offset = 0; second < durationS && !stop.aborted; second++) {
    const messages = receivers
      .flatMap((seconds) => seconds.next().value ?? [])
      .map((record) => ({
        offset: offset++,
        timestampMs: Date.now(),
        key: Buffer.from(record.device),
        value: wire.encode(topic, record),
      }));
    const entries = (await entriesOf(wire, topic, messages, () => {})) as Entry<InputRecord>[];
    await task.process([...(task.admit?.(entries) ?? entries)] as Entry<InputRecord>[]);
    await sleep(restMs);
  }
}

/** Once the worker has caught up with a large fleet. */
export async function rehearseWhenDue(worker: Worker, wire: Wire, stop: AbortSignal): Promise<void> {
  while (worker.unready() !== null || worker.devicesIn('observables') < fewestReceivers)
    await sleep(1000, undefined, { signal: stop });
  await rehearse(worker.role, wire, stop);
}
