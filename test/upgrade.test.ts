import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { packageFile } from '../src/domain/package-files.ts';
import { loadInventory } from '../src/topology/inventory.ts';
import { loadTopology } from '../src/topology/topology.ts';
import { testReceiver, yamlFile } from './sinks/support.ts';
import { scratchFile } from './support/files.ts';
import { freePort, startWatch, until } from './support/live.ts';
import { describeWith } from './support/needs.ts';
import { fixwatch, jsonLines, scratchFolder } from './support/pipeline.ts';
import { attackInParts, release, released, releaseFile } from './support/release.ts';

/** Each command's options, with their kind of value. */
async function optionsIn(folder) {
  const program = new Command();
  for (const file of readdirSync(folder))
    for (const [name, add] of Object.entries(await import(join(folder, file)))) if (/^add/.test(name)) add(program);
  const listed = (command, path) => [
    ...command.options.map(({ long, required }) => `${path} ${long} ${required}`),
    ...command.commands.flatMap((part) => listed(part, `${path} ${part.name()}`)),
  ];
  return listed(program, 'fixwatch');
}

describeWith([release], 'after an upgrade from the last release', () => {
  it('a state folder from the middle of an attack goes on, with its undelivered lines, and a capture is read', async () => {
    const folder = scratchFolder();
    const [before, during, after] = attackInParts(folder, 'position-step');
    const capture = join(folder, 'capture.jsonl.gz');
    const common = ['--fixed', '--state', join(folder, 'state'), '--topology'];
    const hookAt = (url) => yamlFile({ sinks: { alerts: [{ type: 'webhook', url }] } });
    const down = hookAt(`http://127.0.0.1:${await freePort()}`);
    const told = jsonLines(released(['watch', '--json', ...common, down, '--record', capture, before]).stdout);
    const { id } = told.at(-1);
    expect(told.at(-1)).toMatchObject({ state: 'firing', severity: 'critical' });

    const hook = await testReceiver();
    const watch = startWatch([
      ...common,
      hookAt(hook.url),
      '--port',
      '0',
      during,
      `tcp://127.0.0.1:${await freePort()}#other`,
    ]);
    const url = (await until(() => /http:\S+/.exec(watch.stderr)))[0];
    await until(async () => /frames_total\S* 1[89]\d/.test(await (await fetch(`${url}/metrics`)).text()));
    await until(() => hook.taken.length >= told.length);
    expect(hook.taken.slice(0, told.length)).toMatchObject(told.map(({ revision }) => ({ body: { id, revision } })));
    const answer = await fetch(`${url}/api/trust?device=roof`);
    expect([answer.status, (await answer.json()).reason]).toEqual([503, expect.stringContaining('on roof')]);
    await watch.stop();
    for (const line of jsonLines(watch.stdout)) expect(line).toMatchObject({ id, state: 'firing' });

    const ending = jsonLines(fixwatch(['watch', '--json', ...common, 'default', after]).stdout);
    expect(ending.at(-1)).toMatchObject({ id, state: 'resolved' });
    expect(fixwatch(['scan', capture])).toMatchObject({ status: 1, stderr: '' });
  });

  it('the models that it trained and shipped still vote', () => {
    const folder = scratchFolder();
    const trained = join(folder, 'trained');
    const training = ['c-svm', '--simulate', '4', '--features', 'cn0', '--max-rows', '300', '--folds', '2'];
    expect(released(['train', ...training, '--out', trained])).toMatchObject({ status: 0 });
    const detectors = { 'c-svm': { model: trained }, 'cnn-lstm': { model: releaseFile('models/cnn-lstm') } };
    const { stdout } = fixwatch([
      'scan',
      '--topology',
      yamlFile({ detectors }),
      attackInParts(folder, 'overpowered')[0],
    ]);
    expect(stdout).toMatch(/judged by .*c-svm, cnn-lstm/);
  });

  it('its commands keep their options', async () => {
    const today = await optionsIn(packageFile('src/cli/commands'));
    const before = await optionsIn(releaseFile('src/cli/commands'));
    expect(before.length).toBeGreaterThan(100);
    expect(before.filter((option) => !today.includes(option))).toEqual([]);
  });

  it('its topologies, and the settings in its docs, load', () => {
    const shipped = readdirSync(releaseFile('topologies')).map((name) => releaseFile('topologies', name));
    for (const file of [
      ...shipped,
      ...['compose', 'kubernetes'].map((kind) => releaseFile('deploy', kind, 'topology.yaml')),
    ])
      loadTopology(file);
    const blocks = readdirSync(releaseFile('docs'), { recursive: true })
      .filter((name) => name.endsWith('.md'))
      .flatMap((name) => [...readFileSync(releaseFile('docs', name), 'utf8').matchAll(/```yaml\n(.*?)```/gs)])
      .map(([, text]) => ({ keys: Object.keys(parse(text)), file: scratchFile('block.yaml', text) }));
    const having = (...some) => blocks.filter(({ keys }) => keys.some((key) => some.includes(key)));
    const topologies = having('detectors', 'sinks', 'kafka', 'sources');
    expect(topologies.length).toBeGreaterThan(4);
    for (const { file } of topologies) loadTopology(file);
    for (const { file } of having('devices')) loadInventory({ inventory: file, fixed: false });
  });

  it('the parameters in its docs are still taken, unless the changelog names them', () => {
    const changelog = readFileSync(packageFile('CHANGELOG.md'), 'utf8');
    const page = readFileSync(releaseFile('docs/reference.md'), 'utf8');
    const rows = [...page.matchAll(/^\| `((?:detectors|fusion|fleet)\.[\w.-]+)` +\| (\S+)/gm)];
    expect(rows.length).toBeGreaterThan(25);
    for (const [, key, value] of rows) {
      if (changelog.includes(`\`${key.replace('detectors.', '')}\``)) continue;
      loadTopology(yamlFile(key.split('.').reduceRight((inner, name) => ({ [name]: inner }), parse(value))));
    }
  });

  it("its library example runs on today's library", () => {
    const project = scratchFolder();
    mkdirSync(join(project, 'node_modules'));
    symlinkSync(packageFile(), join(project, 'node_modules/fixwatch'));
    cpSync(releaseFile('examples/altitude-ceiling.js'), join(project, 'example.mjs'));
    writeFileSync(join(project, 'high.jsonl'), '{"fix":{"latitudeDeg":1,"longitudeDeg":2,"altitudeM":9000}}\n');
    const { stdout } = spawnSync(process.execPath, ['example.mjs', 'high.jsonl'], { cwd: project, encoding: 'utf8' });
    expect(jsonLines(stdout)).toMatchObject([{ evidence: [{ detector: 'ceiling' }] }]);
  });
});
