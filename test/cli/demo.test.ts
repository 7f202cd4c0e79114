import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, it, onTestFinished, vi } from 'vitest';
import { bin } from '../support/pipeline.ts';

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
