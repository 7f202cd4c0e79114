import type { Format, Reader, ReaderContext } from '../format.ts';
import { hostClockOffset, offsetRecord } from '../host-clock.ts';
import { lineReader } from '../lines.ts';

/** Date, time, reference id, sample number, leap status, pulse flag, raw offset, cooked offset and dispersion. */
const sample = /^\d{4}-\d\d-\d\d [\d:.]+ +(\S{1,8}) +(\d+|-) [N+?-] ([01-]) +\S+ +(-?\d\.\d+e[+-]\d\d) +\S+ *$/m;
/** A pulse that reaches chrony through gpsd or a network card is not flagged as one, and is known by its name. */
const pulseName = /PPS|PHC|PTP/i;
const banner = /^\s*(=*|Date \(UTC\).*)$/;

function chronyReader(context: ReaderContext): Reader {
  let firstMs: number | undefined;
  return lineReader({
    line(text: string): void {
      const [, reference, number, pulse, cookedOffset] = sample.exec(text) ?? [];
      if (reference === undefined) {
        if (!banner.test(text)) context.reject('bad chrony line');
        return;
      }
      // A line without a number sums up the samples before it.
      if (number === '-') return;
      context.saw('chrony refclock');
      const clockOffset = hostClockOffset(
        `host (${reference})`,
        Number(cookedOffset),
        pulse === '1' || pulseName.test(reference),
      );
      const loggedMs = Date.parse(`${text.slice(0, 10)}T${text.slice(11, 23)}Z`);
      if (Number.isNaN(loggedMs)) context.reject('bad chrony line');
      else {
        firstMs ??= loggedMs;
        context.emit(offsetRecord(context, clockOffset, Math.max(0, loggedMs - firstMs) / 1000));
      }
    },
  });
}

/** chrony's `refclocks.log`: each reference clock's time minus the host's. */
export const chrony: Format = {
  name: 'chrony refclocks.log',
  recognize: (head) => (sample.test(head.toString('latin1', 0, 4096)) ? 1 : 0),
  open: async (context) => chronyReader(context),
};
