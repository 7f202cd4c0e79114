import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, it, onTestFinished, vi } from 'vitest';
import { listening } from '../sinks/support.ts';
import { bin, fixwatch } from '../support/pipeline.ts';

it('the demo shows alerts, serves metrics on loopback, and stops cleanly', async () => {
  const demo = spawn(process.execPath, [bin, 'demo', '--port', '0']);
  onTestFinished(() => demo.kill('SIGKILL'));
  let printed = '';
  demo.stdout.on('data', (chunk) => {
    printed += chunk;
  });
  await vi.waitFor(() => expect(printed).toMatch(/Jamming on .*CRITICAL/s), { timeout: 120_000, interval: 200 });
  const [url] = printed.match(/http:\/\/127\.0\.0\.1:\d+/);
  expect(await (await fetch(`${url}/metrics`)).text()).toMatch(/^fixwatch_/m);
  demo.kill('SIGTERM');
  expect(await once(demo, 'exit')).toEqual([0, null]);
});

it('the demo moves to a free port when its usual one is taken, but not from one that was asked for', async () => {
  // If this fails, another program has the port, which serves as well.
  const holder = createServer().listen(9477, '127.0.0.1');
  await once(holder, 'listening').catch(() => {});
  onTestFinished(() => void holder.close());
  const brief = ['demo', '--receivers=1', '--drones=0', '--duration=0'];
  expect(fixwatch(brief)).toMatchObject({ status: 0, stdout: expect.stringContaining('Console: http') });
  const asked = await listening(createServer());
  expect(fixwatch([...brief, `--port=${asked}`])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--port'),
  });
});
