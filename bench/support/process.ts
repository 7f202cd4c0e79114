// What work costs. Other processes are read through /proc and GNU time, so they need Linux.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { packageFile } from '../../src/domain/package-files.ts';

/** CPU time is user and system time of all threads, the compiler's and the garbage collector's included. */
export interface Spent {
  wallS: number;
  cpuS: number;
  peakMb: number;
}

export interface Service {
  /** The first match in what it has written to standard error. */
  said(pattern: RegExp): Promise<string>;
  spent(): Spent;
  residentMb(): number;
  stop(): Promise<void>;
  kill(): Promise<void>;
}

const ticksPerS = 100;

export const fixwatch: string[] = [process.execPath, packageFile('dist/fixwatch.js')];
export const released: string[] = [process.execPath, packageFile('.cache/release/dist/fixwatch.js')];
export const python: string = process.env.FIXWATCH_PYTHON ?? 'python3';

export function since(start: Spent, end: Spent): Spent {
  return { wallS: end.wallS - start.wallS, cpuS: end.cpuS - start.cpuS, peakMb: end.peakMb };
}

/** Of this process, while it does the work. */
export async function cpuSecondsOf(work: () => unknown): Promise<number> {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

function timeOnce(command: string[], cwd?: string): Spent {
  const { stderr, status, error } = spawnSync('time', ['-f', '\n%e %U %S %M', ...command], {
    cwd,
    stdio: ['ignore', 'ignore', 'pipe'],
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  // Status 1 is an alarm.
  const worst = command.includes(fixwatch[1]) || command.includes(released[1]) ? 1 : 0;
  if (status === null || status > worst) throw new Error(`${command.join(' ')}: ${error ?? stderr.slice(-2000)}`);
  const [wallS, userS, systemS, peakKb] = (stderr.trim().split('\n').at(-1) as string).split(' ').map(Number);
  return { wallS, cpuS: userS + systemS, peakMb: peakKb / 1024 };
}

/** Runs a command to its end, dropping its output. Of several runs, gives the one with the median wall time. */
export function timeCommand(command: string[], { cwd, runs = 1 }: { cwd?: string; runs?: number } = {}): Spent {
  return Array.from({ length: runs }, () => timeOnce(command, cwd)).sort((one, other) => one.wallS - other.wallS)[
    runs >> 1
  ];
}

/** Starts a command that runs until it is stopped. */
export function startService([program, ...args]: string[]): Service {
  const child = spawn(program, args, { stdio: ['ignore', 'ignore', 'pipe'] });
  const kill = (): boolean => child.kill('SIGKILL');
  process.on('exit', kill);
  const exited = once(child, 'exit').finally(() => process.off('exit', kill));
  let log = '';
  child.stderr.on('data', (chunk) => {
    log += chunk;
  });
  const about = (file: string): string => readFileSync(`/proc/${child.pid}/${file}`, 'utf8');
  const statusMb = (name: string): number => Number(about('status').match(`${name}:\\s*(\\d+)`)?.[1]) / 1024;
  return {
    residentMb: () => statusMb('VmRSS'),
    async said(pattern) {
      while (!pattern.test(log)) {
        if (child.exitCode !== null || child.signalCode !== null) throw new Error(`${args.join(' ')} ended:\n${log}`);
        await sleep(10);
      }
      return (log.match(pattern) as string[])[0];
    },
    spent() {
      const [userTicks, systemTicks] = about('stat').split(' ').slice(13, 15).map(Number);
      const peakMb = statusMb('VmHWM');
      return { wallS: performance.now() / 1000, cpuS: (userTicks + systemTicks) / ticksPerS, peakMb };
    },
    async kill() {
      kill();
      await exited;
    },
    async stop() {
      child.kill('SIGTERM');
      await exited;
    },
  };
}

export const spentHeader: string[] = ['wall s', 'CPU s', 'peak MB'];

export function spentCells({ wallS, cpuS, peakMb }: Spent): string[] {
  return [wallS.toFixed(2), cpuS.toFixed(2), peakMb.toFixed(0)];
}
