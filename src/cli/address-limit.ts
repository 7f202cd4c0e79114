import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

/** Without it, Node.js reserves 10 GB of addresses for each WebAssembly memory: each model's, and that of `fetch`. */
const option = '--disable-wasm-trap-handler';
const limitsFile = '/proc/self/limits';

/** Under `ulimit -v`, runs the command in a process with that option, which only a start can set. False otherwise. */
export function runWithinAddressLimit(): boolean {
  if (`${process.execArgv} ${process.env.NODE_OPTIONS}`.includes(option)) {
    // Even `kill -9` of the process that started this one closes the channel.
    process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
    process.channel?.unref();
    return false;
  }
  if (!existsSync(limitsFile) || !/^Max address space +\d/m.test(readFileSync(limitsFile, 'utf8'))) return false;
  const child = spawn(process.execPath, [option, ...process.execArgv, ...process.argv.slice(1)], {
    stdio: ['inherit', 'inherit', 'inherit', 'ipc'],
    // In a group of its own it gets each signal once, from here.
    detached: true,
  });
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(name, () => child.kill(name));
  child.on('exit', (status, signal) => {
    if (signal !== null && !signal.match(/INT|TERM|HUP/))
      console.error(`fixwatch: ended by ${signal}; its limit on address space (ulimit -v) may be too low`);
    process.exit(status ?? 2);
  });
  return true;
}
