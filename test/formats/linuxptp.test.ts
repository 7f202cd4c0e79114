import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { describeWith, program, programPath } from '../support/needs.ts';
import { scratchFolder } from '../support/pipeline.ts';
import { itReadsRobustly, readBytes } from '../support/readers.ts';

const lines = {
  'ptp4l[812.250]: master offset        -25 s0 freq   +1200 path delay       510': ['ptp4l', -25e-9],
  'Jan  2 10:00:00 gm ptp4l[701]: [812.250] master offset 25 s0 freq -3 path delay 510': ['ptp4l', 25e-9],
  '2027-01-02T10:00:00+00:00 gm ptp4l: [812.250] [ptp4l.0.config:6] master offset 7 s0 freq +1 path delay 5': [
    'ptp4l',
    7e-9,
  ],
  '[812.250] master offset 9 s0 freq +1 path delay 5': ['ptp4l', 9e-9],
  'ts2phc[812.250]: /dev/ptp1 offset         40': ['ts2phc /dev/ptp1', -40e-9],
  'ts2phc[812.250]: [ts2phc.0.config] ens7f0 master offset -3 s0 freq +2': ['ts2phc ens7f0', 3e-9],
  'phc2sys[812.250]: CLOCK_REALTIME phc offset -12 s0 freq +123 delay 500': ['phc2sys CLOCK_REALTIME', 12e-9],
};

itReadsRobustly('linuxptp', `${Object.keys(lines).join('\n')}\n`);

it.each(Object.entries(lines))('reads %s', async (line, [name, offsetS]) => {
  const { records } = await readBytes(`-- Boot 5f --\n${line}\r\nJan  2 10:00:01 gm cron[3]: offset 5\n`);
  expect(records).toMatchObject([{ uptimeS: 812.25, clockOffset: { reference: `host (${name})`, offsetS } }]);
});

it('says when the lines cannot show a pull', async () => {
  const { notes } = await readBytes(
    'ptp4l[1.000]: master offset 2 s2 freq +1 path delay 5\nptp4l[2.000]: rms 5 max 9 freq +1 +/- 2\n',
  );
  expect([...notes.warnings]).toEqual([expect.stringContaining('steers'), expect.stringContaining('summary_interval')]);
});

const namespaces = () => (spawnSync('unshare', ['-rn', 'true']).status === 0 ? null : 'user and network namespaces');

describeWith([program('ptp4l'), program('ip'), namespaces], 'a real ptp4l', () => {
  it('is read, free-running between two network namespaces', async () => {
    const folder = scratchFolder();
    const ptp4l = (port) =>
      `timeout 8 ${programPath('ptp4l')} -i ${port} -S -2 -m -q --free_running 1 --uds_address ${join(folder, port)} ` +
      '--logAnnounceInterval -2 --logSyncInterval -3 --summary_interval -3 --freq_est_interval 0 --logMinDelayReqInterval -3';
    const ip = programPath('ip');
    const script = `
      unshare -n sh -c 'until ${ip} link set master0 up 2>/dev/null; do sleep 0.05; done; exec ${ptp4l('master0')} --priority1 1' >/dev/null &
      until [ "$(readlink /proc/$!/ns/net)" != "$(readlink /proc/$$/ns/net)" ]; do sleep 0.05; done
      ${ip} link add client0 type veth peer name master0 netns $! || kill $!
      ${ip} link set client0 up
      ${ptp4l('client0')} -s
      wait`;
    const { stdout, stderr } = spawnSync('unshare', ['-rn', 'sh', '-c', script], { encoding: 'utf8' });
    const printedNs = [...stdout.matchAll(/master offset +(\S+)/g)].map(([, offsetNs]) => Number(offsetNs));
    expect(printedNs.length, stdout + stderr).toBeGreaterThan(1);
    const { records, notes } = await readBytes(stdout);
    expect(records.map(({ clockOffset }) => Math.round(1e9 * clockOffset.offsetS))).toEqual(printedNs);
    expect(notes.warnings.size).toBe(0);
  }, 30_000);
});
