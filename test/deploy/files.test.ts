import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { packageFile } from '../../src/domain/package-files.ts';
import { loadTopology } from '../../src/topology/topology.ts';
import { describeWith, program, python, pythonModules } from '../support/needs.ts';
import { fixwatch, scratchFolder } from '../support/pipeline.ts';

const read = (path) => readFileSync(packageFile('deploy', path), 'utf8');
const units = readdirSync(packageFile('deploy/systemd')).map((name) => `systemd/${name}`);

function passes(command, ...args) {
  const env = { ...process.env, FIXWATCH_TOKEN: '0123456789abcdef' };
  const { status, stdout, stderr } = spawnSync(command, args, { cwd: packageFile('deploy'), env, encoding: 'utf8' });
  expect({ status, stderr }, stdout).toEqual({ status: 0, stderr: '' });
  return stdout;
}

for (const [command, ...args] of [
  ['promtool', 'test', 'rules', 'prometheus/rules.test.yml'],
  ['promtool', 'check', 'config', '--syntax-only', 'prometheus/prometheus.yml'],
  ['amtool', 'check-config', 'alertmanager/alertmanager.yml'],
  ['docker-compose', '-f', 'compose/compose.yaml', 'config', '--quiet'],
  ['hadolint', 'Dockerfile'],
  ['systemd-analyze', 'verify', ...units],
]) {
  describeWith([program(command)], command, () => {
    it(`accepts ${args.join(' ')}`, () => void passes(command, ...args));
  });
}

describeWith([program('kubectl'), pythonModules('kubernetes_validate')], 'the Kubernetes manifests', () => {
  it("build, and fit the API's schemas", () => {
    const built = join(scratchFolder(), 'all.yaml');
    writeFileSync(built, passes('kubectl', 'kustomize', 'kubernetes'));
    expect(passes(python, '-m', 'kubernetes_validate', '--strict', built).match(/passed/g)).toHaveLength(6);
  });
});

it.each(['compose', 'kubernetes'])('the topology for %s loads', (folder) => {
  expect(loadTopology(packageFile('deploy', folder, 'topology.yaml')).sinks.alerts).toHaveLength(1);
});

it('every command and option that the files use exists', () => {
  const { topics, fixwatch: worker } = parse(read('compose/compose.yaml')).services;
  const lines = [
    topics.command,
    worker.command,
    ...['console', 'workers'].map(
      (name) => parse(read(`kubernetes/${name}.yaml`)).spec.template.spec.containers[0].args,
    ),
    ...units.flatMap((unit) => read(unit).match(/(?<=env fixwatch ).*/g) ?? []).map((text) => text.split(' ')),
  ];
  const helps = new Map(
    [...new Set(lines.map(([name]) => name))].map((name) => [name, fixwatch([name, '--help']).stdout]),
  );
  for (const [name, ...args] of lines) {
    for (const option of args.filter((word) => word.startsWith('--')))
      expect(helps.get(name), name).toContain(`  ${option} `);
  }
});
