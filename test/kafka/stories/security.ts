import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import kafkajs from 'kafkajs';
import { expect, it, onTestFinished } from 'vitest';
import { startLocal } from '../../../scripts/broker/local.ts';
import { missingForJars } from '../../../scripts/broker/maven.ts';
import { recordToJson } from '../../../src/formats/jsonl/write.ts';
import { movedAntenna } from '../../support/attacked-fleet.ts';
import { openDeployment } from '../../support/kafka.ts';
import { describeWith } from '../../support/needs.ts';
import { alarmed } from './operating.ts';

async function denyGroups(brokers, prefix) {
  const admin = new kafkajs.Kafka({ brokers, logLevel: kafkajs.logLevel.NOTHING }).admin();
  const rule = {
    resourceType: kafkajs.AclResourceTypes.GROUP,
    resourceName: prefix,
    resourcePatternType: kafkajs.ResourcePatternTypes.PREFIXED,
    principal: 'User:*',
    host: '*',
    operation: kafkajs.AclOperationTypes.ALL,
    permissionType: kafkajs.AclPermissionTypes.DENY,
  };
  await admin.connect();
  await admin.createAcls({ acl: [rule] }).finally(() => admin.disconnect());
}

export function security(shared) {
  describeWith([missingForJars], 'with TLS and SASL', () => {
    it('SCRAM and PLAIN get in, a wrong password or an unknown certificate does not, a refused group is named, and no secret is printed', async () => {
      const cluster = shared.secure ? shared : await startLocal({ secure: true });
      if (cluster !== shared) onTestFinished(cluster.stop);
      const { brokers, caFile, username, password } = cluster.secure;
      const deployment = await openDeployment(cluster.brokers);
      const [file, passwordFile] = ['roof.jsonl', 'password'].map((name) => join(deployment.folder, name));
      writeFileSync(
        file,
        movedAntenna()
          .map((record) => recordToJson(record))
          .join('\n'),
      );
      writeFileSync(passwordFile, `${password}\n`);
      const login = (sasl, tls = { ca: caFile }) => ({
        kafka: { brokers, tls, sasl: { username, password: { env: 'PASSWORD' }, ...sasl } },
      });

      const worker = deployment.start(['run', '--stage', 'chained'], login({ mechanism: 'scram-sha-512' }), {
        PASSWORD: password,
      });
      const ingest = await deployment.command(
        ['ingest', file],
        login({ mechanism: 'plain', password: { file: passwordFile } }),
      );
      expect(ingest.status).toBe(0);
      await alarmed(deployment);

      const wrong = await deployment.command(['run'], login({}), { PASSWORD: `not-${password}` });
      expect(wrong).toMatchObject({ status: 2, stderr: expect.stringContaining('check kafka.sasl') });
      const stranger = await deployment.command(['topics'], login({}, true), { PASSWORD: password });
      expect(stranger).toMatchObject({ status: 2, stderr: expect.stringContaining('check kafka.tls') });
      await denyGroups(cluster.brokers, deployment.prefix);
      const denied = await deployment.command(['run', '--stage', 'correlate', '--port', '0']);
      expect(denied).toMatchObject({ status: 2, stderr: expect.stringContaining('access to the topics and groups') });
      for (const { stdout, stderr } of [worker, ingest, wrong, stranger])
        expect(stdout + stderr).not.toContain(password);
    });
  });
}
