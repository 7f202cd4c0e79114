import { expect, it } from 'vitest';
import { rehearse } from '../../src/app/kafka/rehearsal.ts';
import { rolesOf } from '../../src/app/kafka/roles.ts';
import { singleObjectHeader } from '../../src/avro/schemas.ts';
import { Wire } from '../../src/avro/wire.ts';
import { receiverAttacks } from '../../src/simulation/attacks/receiver-attacks.ts';
import { loadTopology } from '../../src/topology/topology.ts';

it('a rehearsal takes every kind of attack as far as an encoded alarm', async () => {
  const [role] = await rolesOf('chained', loadTopology(), []);
  const wire = new Wire({ publish: async (_subject, _schema, type) => singleObjectHeader(type) }, null, String);
  await wire.publish(role.writes);
  const alarmed = new Set();
  const encode = wire.encode.bind(wire);
  wire.encode = (topic, record) => {
    if (topic === 'alerts') alarmed.add(record.devices[0]);
    return encode(topic, record);
  };
  await rehearse(role, wire, new AbortController().signal);
  expect([...alarmed].sort()).toEqual(
    Object.keys(receiverAttacks)
      .map((kind) => `rehearsal-${kind}`)
      .sort(),
  );
});
