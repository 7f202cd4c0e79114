import { spawnSync } from 'node:child_process';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { packageFile } from '../../src/domain/package-files.ts';
import { eventually, freePort, hostileName, line, reporterWith, started, status } from '../sinks/support.ts';
import { describeWith, program, programPath, python, pythonModules } from '../support/needs.ts';
import { scratchFolder } from '../support/pipeline.ts';

const device = hostileName;
const trusted = { statuses: [status({ device, intervalS: 600 })] };
const spoofed = { statuses: [status({ device, alert: line() })] };

/** `-x` keeps it from touching the system clock. Gives its command socket. */
function startChronyd(...directives) {
  const folder = scratchFolder();
  const own = [`pidfile ${folder}/pid`, `bindcmdaddress ${folder}/socket`, 'cmdport 0'];
  started(programPath('chronyd'), ['-x', '-4', '-d', '-U', '-u', userInfo().username, ...own, ...directives]);
  return join(folder, 'socket');
}

async function startServer(address, source = 'local stratum 1') {
  const port = await freePort();
  startChronyd(source, `bindaddress ${address}`, `port ${port}`, 'allow 127.0.0.0/8');
  return `${address} port ${port} minpoll -2 maxpoll -2`;
}

/** A reference clock that always agrees with the host, in the samples that gpsd would send. */
function referenceClock() {
  const path = join(scratchFolder(), 'gps');
  started(python, [packageFile('test/deploy/reference_clock.py'), path]);
  return `refclock SOCK ${path} refid GPS poll 0`;
}

const chronyc = (socket, command) => spawnSync('chronyc', ['-n', '-h', socket, command], { encoding: 'utf8' }).stdout;

function startGuard(reporter, socket, source) {
  const env = { FIXWATCH_URL: reporter.url, CHRONY_SOCKET: socket };
  return started(packageFile('deploy/chrony/fixwatch-chrony-guard'), [device, ...source.split(' ')], env);
}

describeWith([program('chronyd'), program('chronyc'), program('curl'), pythonModules()], 'the chrony guard', () => {
  it('has chrony follow a reference clock behind a second chronyd only while fixwatch trusts it', async () => {
    const reporter = await reporterWith();
    const socket = startChronyd('port 0', `server ${await startServer('127.0.0.1')}`);
    const guard = startGuard(
      reporter,
      socket,
      `server ${await startServer('127.0.0.2', referenceClock())} prefer trust`,
    );
    const follows = (address) => eventually(() => expect(chronyc(socket, 'sources')).toContain(`^* ${address}`));
    await follows('127.0.0.1');
    reporter.publish(trusted);
    await follows('127.0.0.2');
    reporter.publish(spoofed);
    await follows('127.0.0.1');
    reporter.publish(trusted);
    await follows('127.0.0.2');
    await reporter.close();
    await follows('127.0.0.1');
    await eventually(() => expect(guard.output.match(/^delete 127.0.0.2: done$/gm)).toHaveLength(3));
  });

  it('lifts `noselect` from a reference clock only while it is trusted, or says that this chrony cannot', async () => {
    const reporter = await reporterWith();
    const socket = startChronyd('port 0', `refclock SOCK ${scratchFolder()}/gps refid GPS noselect`);
    const guard = startGuard(reporter, socket, 'refclock GPS');
    await eventually(() => expect(chronyc(socket, 'sources')).toContain('GPS'));
    if (!chronyc(socket, 'help').includes('selectopts')) {
      expect(await guard.closed).toEqual([2, null]);
      return eventually(() => expect(guard.output).toContain('Install 4.4 or later'));
    }
    const hasOptions = (options) =>
      eventually(() => expect(chronyc(socket, 'selectdata')).toMatch(new RegExp(`GPS +N ${options} `)));
    reporter.publish(trusted);
    await hasOptions('-----');
    reporter.publish(spoofed);
    await hasOptions('N----');
    reporter.publish(trusted);
    await hasOptions('-----');
    guard.child.kill('SIGTERM');
    await hasOptions('N----');
  });
});
