import type { Format, Reader, ReaderContext } from '../format.ts';
import { hostClockOffset, offsetRecord } from '../host-clock.ts';
import { lineReader } from '../lines.ts';

/** `ptp4l[12.345]: ` on standard output; `ptp4l[PID]: [12.345] ` or `ptp4l: [12.345] ` in a log; `[12.345] ` from `journalctl -o cat`. */
const prefix = /(?:\b(ptp4l|ts2phc|phc2sys)(?:\[\d+\])?:? *|^)\[(\d+\.\d{3})\]:? +(.*)/m;
/** The clock, what it is compared with, nanoseconds, and the state of the servo. A `message_tag` may come first. */
const sample = /(?:([^\s\]]+) +)??(?:(master|phc|sys|pps) +)?offset +(-?\d+)(?: +s(\d)\b| *$)/;
const summary = /\brms +\d+ max +\d+/;

function linuxptpReader(context: ReaderContext): Reader {
  return lineReader({
    line(text: string, _number: number, complete: boolean): void {
      const [, named, uptimeS, message] = prefix.exec(text) ?? [];
      // A journal holds other programs' lines too, and a cut line has lost digits.
      if (message === undefined || !complete) return;
      if (summary.test(message))
        context.warn('lines of "rms" and "max" have no sign and are not used; set summary_interval to logSyncInterval');
      const [, clock, source, offsetNs, servo] = sample.exec(message) ?? [];
      if (offsetNs === undefined) return;
      const program =
        named ?? (message.includes('path delay') ? 'ptp4l' : source && source !== 'master' ? 'phc2sys' : 'ts2phc');
      context.saw(`${program} offset`);
      if (Number(servo) > 0)
        context.warn(`${program} steers its clock, which hides a slow pull; compare with one that has free_running 1`);
      // ptp4l prints the local clock, which GNSS sets, less its master. The others print a clock less its GNSS source.
      const offsetS = ((program === 'ptp4l' ? 1 : -1) * Number(offsetNs)) / 1e9 || 0;
      const name = program === 'ptp4l' || clock === undefined ? program : `${program} ${clock.slice(0, 32)}`;
      context.emit(offsetRecord(context, hostClockOffset(`host (${name})`, offsetS, true), Number(uptimeS)));
    },
  });
}

/** What ptp4l, ts2phc and phc2sys print, also through journald or syslog. */
export const linuxptp: Format = {
  name: 'linuxptp',
  recognize(head: Buffer): number {
    const [, named, , message] = prefix.exec(head.toString('latin1')) ?? [];
    if (message === undefined) return 0;
    return named !== undefined || /offset +-?\d+ +s\d +freq/.test(head.toString('latin1')) ? 1 : 0;
  },
  open: async (context) => linuxptpReader(context),
};
